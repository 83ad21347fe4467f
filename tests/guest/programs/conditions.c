/* A host with both versions of condition variables. The old one is a single pointer. */
#include "host.h"

#define OLD_VERSION(name)                              \
    extern __typeof__(pthread_cond_##name) old_##name; \
    __asm__(".symver old_" #name ", pthread_cond_" #name "@GLIBC_2.2.5")
OLD_VERSION(init);
OLD_VERSION(wait);
OLD_VERSION(timedwait);
OLD_VERSION(signal);
OLD_VERSION(broadcast);
OLD_VERSION(destroy);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

struct round {
    __typeof__(pthread_cond_wait) *wait;
    pthread_cond_t *condition;
    pid_t tid;
    bool ready;
};

static void *wait_until_ready(void *argument)
{
    struct round *round = argument;
    pthread_mutex_lock(&mutex);
    announce_tid(&round->tid);
    while (!round->ready)
        CHECK(round->wait(round->condition, &mutex) == 0);
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void wake_a_waiter(struct round round, __typeof__(pthread_cond_signal) *wake)
{
    pthread_t thread = start_thread(wait_until_ready, &round);
    await_asleep(&round.tid);
    pthread_mutex_lock(&mutex);
    round.ready = true;
    OBSERVE(wake(round.condition));
    pthread_mutex_unlock(&mutex);
    join_thread(thread);
}

static void uses_both_versions(void)
{
    pthread_cond_t old, new = PTHREAD_COND_INITIALIZER;
    memset(&old, 'x', sizeof old);
    OBSERVE(old_init(&old, NULL));
    wake_a_waiter((struct round){.wait = old_wait, .condition = &old}, old_signal);
    wake_a_waiter((struct round){.wait = old_wait, .condition = &old}, old_broadcast);
    wake_a_waiter((struct round){.wait = pthread_cond_wait, .condition = &new},
                  pthread_cond_signal);
    wake_a_waiter((struct round){.wait = pthread_cond_wait, .condition = &new},
                  pthread_cond_broadcast);

    struct timespec soon = deadline_in_ms(CLOCK_REALTIME, 1);
    pthread_mutex_lock(&mutex);
    OBSERVE(old_timedwait(&old, &mutex, &soon));
    OBSERVE(pthread_cond_timedwait(&new, &mutex, &soon));
    pthread_mutex_unlock(&mutex);
    OBSERVE(old_destroy(&old));
    note("past the old one: %.*s", (int)(sizeof old - sizeof(void *)),
         (char *)&old + sizeof(void *));
}

HOSTS(HOST(uses_both_versions))
