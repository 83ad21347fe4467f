/* scenes NAME: several threads in a forced order. Prints the times that it measured. */
#include "support/handshake.h"

enum { SLOW_US = 60000, CROWD = 5 };

static pthread_mutex_t outer_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t inner_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t recursive_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t ready = PTHREAD_COND_INITIALIZER;
static pid_t tids[CROWD + 1];
static int step;
static uint64_t least_ns, most_ns;

static void linger(void)
{
    uint64_t start_ns = now_ns();
    unseen_sleep_us(SLOW_US);
    least_ns = now_ns() - start_ns;
}

static NOINLINE void *victim(void *tid)
{
    pthread_setname_np(pthread_self(), tid == tids ? "first" : "later");
    announce_tid(tid);
    uint64_t start_ns = now_ns();
    pthread_mutex_lock(&outer_lock);
    most_ns += now_ns() - start_ns;
    pthread_mutex_unlock(&outer_lock);
    return NULL;
}

static void start_crowd(pthread_t *threads)
{
    for (int i = 0; i < CROWD; i++) {
        threads[i] = start_thread(victim, &tids[i]);
        await_asleep(&tids[i]);
    }
}

static void join_crowd(const pthread_t *threads)
{
    for (int i = 0; i < CROWD; i++)
        join_thread(threads[i]);
    least_ns *= CROWD;
}

static NOINLINE void crowd(void)
{
    pthread_t threads[CROWD];
    pthread_mutex_lock(&outer_lock); /* takes it */
    start_crowd(threads);
    usleep(SLOW_US); /* sleeps under it */
    least_ns = SLOW_US * 1000L;
    pthread_mutex_unlock(&outer_lock);
    join_crowd(threads);
}

static NOINLINE void *middle(UNUSED void *unused)
{
    pthread_mutex_lock(&outer_lock);
    announce_tid(&tids[CROWD]);
    pthread_mutex_lock(&inner_lock);
    pthread_mutex_unlock(&inner_lock);
    pthread_mutex_unlock(&outer_lock);
    return NULL;
}

static NOINLINE void chain(void)
{
    pthread_t threads[CROWD];
    pthread_mutex_lock(&inner_lock);
    pthread_t go_between = start_thread(middle, NULL);
    await_asleep(&tids[CROWD]);
    start_crowd(threads);
    linger();
    pthread_mutex_unlock(&inner_lock);
    join_thread(go_between);
    join_crowd(threads);
}

static NOINLINE void *second_reader(UNUSED void *unused)
{
    pthread_rwlock_rdlock(&table_lock);
    step_advance(&step);
    step_await(&step, 2);
    pthread_rwlock_unlock(&table_lock);
    return NULL;
}

static void *writer(UNUSED void *unused)
{
    announce_tid(tids);
    uint64_t start_ns = now_ns();
    pthread_rwlock_wrlock(&table_lock);
    most_ns = now_ns() - start_ns;
    pthread_rwlock_unlock(&table_lock);
    return NULL;
}

static NOINLINE void readers(void)
{
    pthread_rwlock_rdlock(&table_lock);
    pthread_t other = start_thread(second_reader, NULL);
    step_await(&step, 1);
    pthread_t blocked = start_thread(writer, NULL);
    await_asleep(tids);
    linger();
    step_advance(&step);
    pthread_rwlock_unlock(&table_lock);
    join_thread(other);
    join_thread(blocked);
}

static NOINLINE void *sleeper(UNUSED void *unused)
{
    pthread_mutex_lock(&outer_lock);
    announce_tid(tids);
    while (!step)
        pthread_cond_wait(&ready, &outer_lock);
    most_ns = now_ns() - most_ns;
    pthread_mutex_unlock(&outer_lock);
    return NULL;
}

/* Keeps the mutex after the signal. The sleep before it belongs to no hold and no wait. */
static NOINLINE void reacquire(void)
{
    pthread_t thread = start_thread(sleeper, NULL);
    await_asleep(tids);
    unseen_sleep_us(3L * SLOW_US);
    pthread_mutex_lock(&outer_lock);
    step = 1;
    most_ns = now_ns();
    pthread_cond_signal(&ready);
    linger();
    pthread_mutex_unlock(&outer_lock);
    join_thread(thread);
}

static NOINLINE void recursion(void)
{
    uint64_t start_ns = now_ns();
    for (int i = 0; i < 3; i++)
        pthread_mutex_lock(&recursive_lock);
    pthread_mutex_unlock(&recursive_lock);
    linger();
    for (int i = 0; i < 2; i++)
        pthread_mutex_unlock(&recursive_lock);
    most_ns = now_ns() - start_ns;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
#define SCENE(name)                  \
    if (strcmp(argv[1], #name) == 0) \
    name()
    SCENE(crowd);
    SCENE(chain);
    SCENE(readers);
    SCENE(reacquire);
    SCENE(recursion);
    printf("{\"least_ns\": %lu, \"most_ns\": %lu}\n", least_ns, most_ns);
    return 0;
}
