/* Locks that are abandoned or misused, and legal uses that look the same. */
#include <errno.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "scenario.h"

static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t other_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t step;

static NOINLINE void *forget_to_unlock(void *lock)
{
    pthread_mutex_lock(lock);
    return NULL;
}

static NOINLINE void *let_go(void *lock)
{
    pthread_mutex_unlock(lock);
    return NULL;
}

static void abandoned(void)
{
    run_to_end("careless", forget_to_unlock, &cache_lock);
}

static NOINLINE void abandoned_and_wanted(void)
{
    abandoned();
    pthread_mutex_lock(&cache_lock);
}

static NOINLINE void *hold_for_life(void *lock)
{
    pthread_mutex_lock(lock);
    pthread_barrier_wait(&step);
    wait_to_be_killed();
    return NULL;
}

static void held_at_exit(void)
{
    pthread_barrier_init(&step, NULL, 2);
    start("holder", hold_for_life, &cache_lock);
    pthread_barrier_wait(&step);
    pthread_mutex_lock(&other_lock);
}

static NOINLINE void shared_and_abandoned(void)
{
    pthread_mutex_t *lock = mmap(NULL, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE,
                                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(lock, &attributes);
    if (fork() == 0) {
        forget_to_unlock(lock);
        _exit(0);
    }
    wait(NULL);
    pthread_mutex_lock(lock);
}

static void robust(void)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&cache_lock, &attributes);
    abandoned();
    if (pthread_mutex_lock(&cache_lock) == EOWNERDEAD)
        pthread_mutex_consistent(&cache_lock);
    pthread_mutex_unlock(&cache_lock);
}

static void release_at_thread_end(void *lock)
{
    let_go(lock);
}

static NOINLINE void *leave_it_to_a_destructor(void *lock)
{
    pthread_key_t key;
    pthread_key_create(&key, release_at_thread_end);
    pthread_setspecific(key, lock);
    return forget_to_unlock(lock);
}

static void released_by_a_destructor(void)
{
    run_to_end("tidy", leave_it_to_a_destructor, &cache_lock);
}

static void released_after_its_thread_ended(void)
{
    abandoned();
    let_go(&cache_lock);
}

static void last_thread_holds(void)
{
    pthread_mutex_lock(&cache_lock);
    pthread_exit(NULL);
}

static void released_on_both_sides_of_a_fork(void)
{
    pthread_mutex_lock(&cache_lock);
    pid_t child = fork();
    let_go(&cache_lock);
    if (child)
        wait(NULL);
}

static NOINLINE void unlock_twice(void)
{
    pthread_mutex_lock(&cache_lock);
    pthread_mutex_unlock(&cache_lock);
    for (int i = 0; i < 3; i++)
        let_go(&cache_lock);
}

static NOINLINE void unlock_by_another(void)
{
    pthread_mutex_lock(&cache_lock);
    run_to_end("releaser", let_go, &cache_lock);
}

static NOINLINE void destroy_while_held(void)
{
    pthread_mutex_lock(&cache_lock);
    pthread_mutex_destroy(&cache_lock);
}

static bool done;

static NOINLINE void *await_change(void *lock)
{
    pthread_mutex_lock(lock);
    pthread_barrier_wait(&step);
    while (!__atomic_load_n(&done, __ATOMIC_RELAXED))
        pthread_cond_wait(&changed, lock);
    pthread_mutex_unlock(lock);
    return NULL;
}

/* Returns once the new thread is inside its wait. */
static pthread_t start_waiter(pthread_mutex_t *lock)
{
    done = false;
    pthread_barrier_init(&step, NULL, 2);
    pthread_t waiter = start("waiter", await_change, lock);
    pthread_barrier_wait(&step);
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    return waiter;
}

static void finish_waiter(pthread_t waiter)
{
    __atomic_store_n(&done, true, __ATOMIC_RELAXED);
    pthread_cond_broadcast(&changed);
    pthread_join(waiter, NULL);
}

static void two_mutexes_at_once(void)
{
    pthread_t first = start_waiter(&cache_lock);
    finish_waiter(start_waiter(&other_lock));
    finish_waiter(first);
}

static void two_mutexes_in_turn(void)
{
    finish_waiter(start_waiter(&cache_lock));
    finish_waiter(start_waiter(&other_lock));
}

PLAY_SCENARIOS(SCENARIO(abandoned), SCENARIO(abandoned_and_wanted), SCENARIO(held_at_exit),
               SCENARIO(shared_and_abandoned), SCENARIO(robust), SCENARIO(released_by_a_destructor),
               SCENARIO(released_after_its_thread_ended), SCENARIO(last_thread_holds),
               SCENARIO(released_on_both_sides_of_a_fork), SCENARIO(unlock_twice),
               SCENARIO(unlock_by_another), SCENARIO(destroy_while_held),
               SCENARIO(two_mutexes_at_once), SCENARIO(two_mutexes_in_turn))
