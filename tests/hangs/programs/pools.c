/* Thread pools, starved and healthy. Every pool runs one worker function under one thread name.
 * Built with USE_SEMAPHORES, workers and futures sleep on semaphores, not conditions. */
#include <semaphore.h>
#include <stdbool.h>
#include <time.h>

#include "scenario.h"

enum { WORKERS = 4, UPSTREAM_WORKERS = 10, CAPACITY = 256 };

#ifndef USE_SEMAPHORES
#define USE_SEMAPHORES false
#endif

/* A counter that threads can wait on. */
struct signal {
    sem_t semaphore;
    pthread_mutex_t lock;
    pthread_cond_t raised;
    int count;
};

static void signal_init(struct signal *signal)
{
    sem_init(&signal->semaphore, 0, 0);
    pthread_mutex_init(&signal->lock, NULL);
    pthread_cond_init(&signal->raised, NULL);
    signal->count = 0;
}

static NOINLINE void signal_raise(struct signal *signal)
{
    if (USE_SEMAPHORES) {
        sem_post(&signal->semaphore);
        return;
    }
    pthread_mutex_lock(&signal->lock);
    signal->count++;
    pthread_cond_signal(&signal->raised);
    pthread_mutex_unlock(&signal->lock);
}

static NOINLINE void signal_await(struct signal *signal)
{
    if (USE_SEMAPHORES) {
        sem_wait(&signal->semaphore);
        return;
    }
    pthread_mutex_lock(&signal->lock);
    while (signal->count == 0)
        pthread_cond_wait(&signal->raised, &signal->lock);
    signal->count--;
    pthread_mutex_unlock(&signal->lock);
}

struct task {
    void (*run)(void);
    struct signal *done;
};

struct pool {
    struct signal queued;
    pthread_mutex_t lock;
    struct task tasks[CAPACITY];
    unsigned head, tail;
    bool passes_signal_on;
    pid_t tids[UPSTREAM_WORKERS];
    int started;
};

static struct pool pool, other_pool;
static pthread_barrier_t all_running;

static NOINLINE struct task take_task(struct pool *from)
{
    signal_await(&from->queued);
    pthread_mutex_lock(&from->lock);
    struct task task = from->tasks[from->head++ % CAPACITY];
    pthread_mutex_unlock(&from->lock);
    if (from->passes_signal_on)
        pthread_cond_signal(&from->queued.raised);
    return task;
}

static NOINLINE void *work(void *argument)
{
    struct pool *own = argument;
    announce_tid(&own->tids[__atomic_fetch_add(&own->started, 1, __ATOMIC_RELAXED)]);
    for (;;) {
        struct task task = take_task(own);
        task.run();
        if (task.done)
            signal_raise(task.done);
    }
    return NULL;
}

static NOINLINE void submit(struct pool *to, void (*run)(void), struct signal *done)
{
    pthread_mutex_lock(&to->lock);
    to->tasks[to->tail++ % CAPACITY] = (struct task){run, done};
    pthread_mutex_unlock(&to->lock);
    signal_raise(&to->queued);
}

static NOINLINE void call(struct pool *to, void (*run)(void))
{
    struct signal done;
    signal_init(&done);
    submit(to, run, &done);
    signal_await(&done);
}

static void pool_init(struct pool *fresh)
{
    signal_init(&fresh->queued);
    pthread_mutex_init(&fresh->lock, NULL);
}

static void await_idle(struct pool *of, int workers)
{
    for (int i = 0; i < workers; i++)
        await_asleep(&of->tids[i]);
    /* One of them may have slept on the way to the queue. Long enough for a block to be an event.
     */
    unseen_sleep_us(2000);
    for (int i = 0; i < workers; i++)
        await_asleep(&of->tids[i]);
}

static NOINLINE void add_workers(struct pool *to, int workers)
{
    for (int i = 0; i < workers; i++)
        start("worker", work, to);
}

static NOINLINE void pool_start(struct pool *fresh, int workers)
{
    pool_init(fresh);
    add_workers(fresh, workers);
    await_idle(fresh, workers);
}

static NOINLINE void fill_pool(void (*run)(void))
{
    pthread_barrier_init(&all_running, NULL, WORKERS);
    for (int i = 0; i < WORKERS; i++)
        submit(&pool, run, NULL);
}

static NOINLINE void child(void)
{
}

static NOINLINE void endless_child(void)
{
    sleep(3600);
}

static NOINLINE void parent(void)
{
    pthread_barrier_wait(&all_running);
    call(&pool, child);
}

static void starved(void)
{
    pool_start(&pool, WORKERS);
    fill_pool(parent);
    wait_to_be_killed();
}

static NOINLINE void request(void)
{
    call(&pool, parent);
}

static void starved_with_upstream(void)
{
    pool_start(&pool, WORKERS);
    pool_start(&other_pool, UPSTREAM_WORKERS);
    pthread_barrier_init(&all_running, NULL, WORKERS);
    for (int i = 0; i < UPSTREAM_WORKERS; i++)
        submit(&other_pool, request, NULL);
    wait_to_be_killed();
}

static void starved_after_good_times(void)
{
    pool_start(&pool, WORKERS);
    pthread_barrier_init(&all_running, NULL, 1);
    for (int i = 0; i < 200; i++)
        call(&pool, parent);
    fill_pool(parent);
    wait_to_be_killed();
}

/* All but one worker start with work waiting, and so never sleep on the queue. */
static void starved_from_the_start(void)
{
    pool_start(&pool, 1);
    fill_pool(parent);
    add_workers(&pool, WORKERS - 1);
    wait_to_be_killed();
}

static void starved_before_any_sleep(void)
{
    pool_init(&pool);
    fill_pool(parent);
    add_workers(&pool, WORKERS);
    wait_to_be_killed();
}

/* The loop runs the task itself, so no function of the task shows in the stacks. */
static NOINLINE void *work_as_parent(void *argument)
{
    struct pool *own = argument;
    announce_tid(&own->tids[__atomic_fetch_add(&own->started, 1, __ATOMIC_RELAXED)]);
    for (;;) {
        struct signal done;
        signal_init(&done);
        take_task(own);
        pthread_barrier_wait(&all_running);
        submit(own, child, &done);
        signal_await(&done);
    }
    return NULL;
}

static void starved_without_a_task_function(void)
{
    pool_init(&pool);
    for (int i = 0; i < WORKERS; i++)
        start("worker", work_as_parent, &pool);
    await_idle(&pool, WORKERS);
    pthread_barrier_init(&all_running, NULL, WORKERS);
    for (int i = 1; i < WORKERS; i++)
        submit(&pool, parent, NULL);
    call(&pool, parent);
}

static void starved_alone(void)
{
    pool_start(&pool, 1);
    pthread_barrier_init(&all_running, NULL, 1);
    submit(&pool, parent, NULL);
    wait_to_be_killed();
}

static NOINLINE void logging_parent(void)
{
    struct signal done;
    signal_init(&done);
    pthread_barrier_wait(&all_running);
    submit(&pool, child, &done);
    submit(&other_pool, child, NULL);
    signal_await(&done);
}

static void starved_beside_a_logger(void)
{
    pool_start(&pool, WORKERS);
    pool_start(&other_pool, 1);
    fill_pool(logging_parent);
    wait_to_be_killed();
}

static NOINLINE void locking_parent(void)
{
    static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_barrier_wait(&all_running);
    pthread_mutex_lock(&cache_lock);
    call(&pool, child);
    pthread_mutex_unlock(&cache_lock);
}

static void starved_behind_a_lock(void)
{
    pool_start(&pool, WORKERS);
    fill_pool(locking_parent);
    wait_to_be_killed();
}

static NOINLINE void call_back(void)
{
    call(&pool, child);
}

static NOINLINE void parent_of_a_caller(void)
{
    pthread_barrier_wait(&all_running);
    call(&other_pool, call_back);
}

static void starved_through_another_pool(void)
{
    pool_start(&pool, WORKERS);
    pool_start(&other_pool, 2);
    fill_pool(parent_of_a_caller);
    wait_to_be_killed();
}

/* ---- Healthy ---- */

static void idle(void)
{
    pool_start(&pool, WORKERS);
    pthread_barrier_init(&all_running, NULL, 1);
    for (int i = 0; i < 50; i++)
        call(&pool, parent);
    wait_to_be_killed();
}

static NOINLINE void parent_of_a_slow_child(void)
{
    pthread_barrier_wait(&all_running);
    call(&pool, endless_child);
}

static void one_worker_left(void)
{
    pool_start(&pool, WORKERS + 1);
    fill_pool(parent_of_a_slow_child);
    wait_to_be_killed();
}

/* The last worker never sleeps on the queue, so only its stack shows that it is one. */
static void one_late_worker_left(void)
{
    pool_start(&pool, WORKERS);
    fill_pool(parent_of_a_slow_child);
    while (__atomic_load_n(&pool.tail, __ATOMIC_RELAXED) < 2 * WORKERS)
        usleep(1000);
    start("worker", work, &pool);
    wait_to_be_killed();
}

static NOINLINE void parent_using_another_pool(void)
{
    pthread_barrier_wait(&all_running);
    call(&other_pool, endless_child);
}

static void children_elsewhere(void)
{
    pool_start(&pool, WORKERS);
    pool_start(&other_pool, 2);
    fill_pool(parent_using_another_pool);
    wait_to_be_killed();
}

/* Callers that are started alike signal a queue on which nobody has slept, but are no pool. */
static NOINLINE void *call_once(void *unused)
{
    call(&pool, child);
    return unused;
}

static void callers_of_a_busy_pool(void)
{
    pool_init(&pool);
    submit(&pool, endless_child, NULL);
    add_workers(&pool, 1);
    for (int i = 0; i < WORKERS; i++)
        start("caller", call_once, NULL);
    wait_to_be_killed();
}

static NOINLINE void parent_with_a_follow_up(void)
{
    struct signal done;
    signal_init(&done);
    pthread_barrier_wait(&all_running);
    submit(&other_pool, endless_child, &done);
    submit(&pool, child, NULL);
    signal_await(&done);
}

static void children_elsewhere_and_a_follow_up(void)
{
    pool_start(&pool, WORKERS);
    pool_start(&other_pool, 2);
    fill_pool(parent_with_a_follow_up);
    wait_to_be_killed();
}

static NOINLINE void impatient_parent(void)
{
    static sem_t done;
    pthread_barrier_wait(&all_running);
    submit(&pool, child, NULL);
    sem_timedwait(&done, &(struct timespec){.tv_sec = time(NULL) + 3600});
}

static void timed_parents(void)
{
    pool_start(&pool, WORKERS);
    fill_pool(impatient_parent);
    wait_to_be_killed();
}

static struct signal permits;

static NOINLINE void await_permit(void)
{
    signal_await(&permits);
}

static void signal_passed_on(void)
{
    signal_init(&permits);
    pool.passes_signal_on = true;
    pool_start(&pool, WORKERS);
    fill_pool(await_permit);
    wait_to_be_killed();
}

static NOINLINE void throttled_task(void)
{
    submit(&pool, throttled_task, NULL);
    signal_await(&permits);
}

static void throttled(void)
{
    signal_init(&permits);
    pool_start(&pool, WORKERS);
    fill_pool(throttled_task);
    for (int i = 0; i < 10; i++) {
        await_idle(&pool, WORKERS);
        signal_raise(&permits);
    }
    wait_to_be_killed();
}

static sem_t turn;

static NOINLINE void end_turn_and_rest(void)
{
    sem_post(&turn);
    signal_await(&permits);
}

static NOINLINE void *take_turn(void *unused)
{
    sem_wait(&turn);
    end_turn_and_rest();
    return unused;
}

/* Like an interpreter's global lock: every thread slept on it, posted it and then blocked. */
static void semaphore_as_lock(void)
{
    signal_init(&permits);
    sem_init(&turn, 0, 1);
    sem_wait(&turn);
    for (int i = 0; i < WORKERS; i++)
        start("worker", take_turn, NULL);
    sem_post(&turn);
    signal_await(&permits);
}

/* ---- These end by themselves ---- */

static struct signal finished;

static NOINLINE void call_backend(void)
{
    pthread_barrier_wait(&all_running);
    usleep(400 * 1000);
    signal_raise(&finished);
}

static void run_backend_calls(int workers)
{
    signal_init(&finished);
    pool_start(&pool, workers);
    fill_pool(call_backend);
    for (int i = 0; i < WORKERS; i++)
        signal_await(&finished);
    await_idle(&pool, workers);
}

static void exhausted(void)
{
    run_backend_calls(WORKERS);
}

static void nearly_exhausted(void)
{
    run_backend_calls(WORKERS + 1);
}

static NOINLINE void *tick(void *unused)
{
    signal_await(&permits);
    for (int i = 0; i < 2; i++)
        usleep(150 * 1000);
    return unused;
}

/* Threads that wait once for a start signal are no pool. */
static void starting_gate(void)
{
    pthread_t threads[WORKERS];
    signal_init(&permits);
    for (int i = 0; i < WORKERS; i++)
        threads[i] = start("worker", tick, NULL);
    usleep(20 * 1000);
    pthread_mutex_lock(&permits.lock);
    permits.count = WORKERS;
    pthread_cond_broadcast(&permits.raised);
    pthread_mutex_unlock(&permits.lock);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
}

PLAY_SCENARIOS(SCENARIO(starved), SCENARIO(starved_before_any_sleep),
               SCENARIO(starved_without_a_task_function), SCENARIO(callers_of_a_busy_pool),
               SCENARIO(starved_alone), SCENARIO(starved_with_upstream),
               SCENARIO(starved_after_good_times), SCENARIO(starved_from_the_start),
               SCENARIO(starved_beside_a_logger), SCENARIO(starved_behind_a_lock),
               SCENARIO(starved_through_another_pool), SCENARIO(idle), SCENARIO(one_worker_left),
               SCENARIO(one_late_worker_left), SCENARIO(children_elsewhere),
               SCENARIO(children_elsewhere_and_a_follow_up), SCENARIO(timed_parents),
               SCENARIO(signal_passed_on), SCENARIO(throttled), SCENARIO(semaphore_as_lock),
               SCENARIO(exhausted), SCENARIO(nearly_exhausted), SCENARIO(starting_gate))
