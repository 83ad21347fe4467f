/* Threads that starve or spin for a lock, and ones that only wait their turn. */
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

#include "scenario.h"

static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t job_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_spinlock_t counter_lock;
static pthread_barrier_t step;

/* Two readers in a relay: each lets go only when the other has the lock. */
static NOINLINE void *read_in_relay(void *leg)
{
    for (int turn = 0; turn < 80; turn++) {
        bool mine = turn % 2 == (leg != NULL);
        if (mine)
            pthread_rwlock_rdlock(&table_lock);
        pthread_barrier_wait(&step);
        if (!mine && turn > 0)
            pthread_rwlock_unlock(&table_lock);
        usleep(5000);
    }
    if (leg)
        pthread_rwlock_unlock(&table_lock);
    return NULL;
}

static NOINLINE void update_table(void)
{
    while (pthread_rwlock_trywrlock(&table_lock) == 0) {
        pthread_rwlock_unlock(&table_lock);
        usleep(1000);
    }
    pthread_rwlock_wrlock(&table_lock);
    pthread_rwlock_unlock(&table_lock);
}

static void starving_writer(void)
{
    pthread_barrier_init(&step, NULL, 2);
    pthread_t first = start("reader", read_in_relay, NULL);
    pthread_t second = start("reader", read_in_relay, &step);
    update_table();
    pthread_join(first, NULL);
    pthread_join(second, NULL);
}

static NOINLINE void *take_one_turn(void *unused)
{
    pthread_mutex_lock(&job_lock);
    usleep(10 * 1000);
    pthread_mutex_unlock(&job_lock);
    return unused;
}

static void long_queue(void)
{
    enum { THREADS = 40 };
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = start("patient", take_one_turn, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static atomic_long attempts;

static NOINLINE void *try_in_a_loop(void *unused)
{
    while (pthread_mutex_trylock(&job_lock) != 0)
        attempts++;
    pthread_mutex_unlock(&job_lock);
    return unused;
}

static NOINLINE void *try_between_naps(void *unused)
{
    for (; pthread_mutex_trylock(&job_lock) != 0; attempts++)
        usleep(1000);
    pthread_mutex_unlock(&job_lock);
    return unused;
}

static NOINLINE void *try_between_jobs(void *unused)
{
    for (; pthread_mutex_trylock(&job_lock) != 0; attempts++) {
        for (clock_t until = clock() + CLOCKS_PER_SEC / 1000; clock() < until;)
            continue;
    }
    pthread_mutex_unlock(&job_lock);
    return unused;
}

static void keep_waiting(void *(*waiter)(void *), long least_attempts)
{
    pthread_mutex_lock(&job_lock);
    pthread_t thread = start("eager", waiter, NULL);
    while (attempts < least_attempts)
        usleep(1000);
    usleep(200 * 1000);
    pthread_mutex_unlock(&job_lock);
    pthread_join(thread, NULL);
}

static void trylock_loop(void)
{
    keep_waiting(try_in_a_loop, 100000);
}

static void trylock_with_naps(void)
{
    keep_waiting(try_between_naps, 1);
}

static void trylock_between_jobs(void)
{
    keep_waiting(try_between_jobs, 1);
}

static NOINLINE void *bump_counter(void *unused)
{
    attempts++;
    pthread_spin_lock(&counter_lock);
    pthread_spin_unlock(&counter_lock);
    return unused;
}

static void long_spin_lock(void)
{
    pthread_spin_init(&counter_lock, PTHREAD_PROCESS_PRIVATE);
    pthread_spin_lock(&counter_lock);
    pthread_t thread = start("eager", bump_counter, NULL);
    while (!attempts)
        usleep(1000);
    usleep(300 * 1000);
    pthread_spin_unlock(&counter_lock);
    pthread_join(thread, NULL);
}

static void free_spin_lock(void)
{
    pthread_spin_init(&counter_lock, PTHREAD_PROCESS_PRIVATE);
    for (int i = 0; i < 1000000; i++)
        bump_counter(NULL);
}

PLAY_SCENARIOS(SCENARIO(starving_writer), SCENARIO(long_queue), SCENARIO(trylock_loop),
               SCENARIO(trylock_with_naps), SCENARIO(trylock_between_jobs),
               SCENARIO(long_spin_lock), SCENARIO(free_spin_lock))
