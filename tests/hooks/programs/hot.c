/* usage: hot out-of-turn | burst | other-ways
 * Locks taken fast enough that the shim stays on its hot path. */
#include <signal.h>

#include "support/handshake.h"

enum { ROUNDS = 500000, LONG_US = 50000 };

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;

static __attribute__((noinline)) void hand_over(bool sleeps)
{
    pthread_mutex_lock(&first);
    pthread_mutex_lock(&second);
    pthread_mutex_unlock(&first);
    if (sleeps)
        usleep(1000);
    pthread_mutex_unlock(&second);
}

static int waiter_tid, in_handler, may_return, has_returned;

/* Keeps the waiter in its wait but off the lock, like one that was woken and has yet to run. */
static void stall(int signal)
{
    (void)signal;
    step_advance(&in_handler);
    step_await(&may_return, 1);
    step_advance(&has_returned);
}

static void *wait_for_first(void *unused)
{
    announce_tid(&waiter_tid);
    pthread_mutex_lock(&first);
    pthread_mutex_unlock(&first);
    return unused;
}

static __attribute__((noinline)) void hold_first(bool is_long)
{
    pthread_mutex_lock(&first);
    if (is_long) {
        step_advance(&may_return);
        step_await(&has_returned, 1);
        await_asleep(&waiter_tid);
        unseen_sleep_us(LONG_US);
    }
    pthread_mutex_unlock(&first);
}

static void burst(void)
{
    signal(SIGUSR1, stall);
    pthread_mutex_lock(&first);
    pthread_t waiter = start_thread(wait_for_first, NULL);
    await_asleep(&waiter_tid);
    pthread_kill(waiter, SIGUSR1);
    step_await(&in_handler, 1);
    pthread_mutex_unlock(&first);
    for (int i = 1; i <= ROUNDS; i++) {
        if (i == ROUNDS / 2)
            unseen_sleep_us(LONG_US);
        hold_first(i == ROUNDS);
    }
    join_thread(waiter);
}

static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_spinlock_t spinner;

/* The sleeps come after an inner unlock, which ends no hold, and after the last, which does. */
static __attribute__((noinline)) void lock_in_other_ways(bool sleeps)
{
    for (int depth = 0; depth < 3; depth++)
        pthread_mutex_lock(&recursive);
    for (int depth = 0; depth < 3; depth++) {
        pthread_mutex_unlock(&recursive);
        if (sleeps)
            usleep(1000);
    }

    struct timespec long_ago = {0};
    CHECK(pthread_mutex_timedlock(&first, &long_ago) == 0);
    pthread_mutex_unlock(&first);
    CHECK(pthread_mutex_clocklock(&first, CLOCK_PROCESS_CPUTIME_ID, &long_ago) == EINVAL);

    CHECK(pthread_spin_trylock(&spinner) == 0);
    CHECK(pthread_spin_trylock(&spinner) == EBUSY);
    pthread_spin_unlock(&spinner);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    if (strcmp(argv[1], "burst") == 0) {
        burst();
        return 0;
    }
    pthread_spin_init(&spinner, PTHREAD_PROCESS_PRIVATE);
    for (int i = 1; i <= ROUNDS; i++)
        (strcmp(argv[1], "other-ways") == 0 ? lock_in_other_ways : hand_over)(i == ROUNDS);
    usleep(1000);
    return 0;
}
