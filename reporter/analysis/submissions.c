#include "analysis/submissions.h"

#include "analysis/sleep_locks.h"
#include "analysis/wait_graph.h"

/* Who has woken the threads that blocked at one stack. */
struct history {
    GHashTable *wakers;   /* a set of struct thread */
    GHashTable *verdicts; /* by struct pool: whether they are all its workers */
};

struct search {
    struct pools *pools;
    GHashTable *histories;  /* by stack */
    GHashTable *fed_at;     /* by struct pool: the set of sites where others signalled its queue */
    GHashTable *outsiders;  /* the set of threads that did so */
    uint32_t *could_answer; /* by process index: other threads that can still wake somebody */
    GArray *found;
};

static bool awaits_result(const struct thread *thread)
{
    return thread_has_settled(thread) && call_awaits_waker(thread->activity.call) &&
           !(thread->activity.flags & LOG_TIMED);
}

/* ---- What the run has shown so far ---- */

static void history_free(void *data)
{
    struct history *history = data;
    g_hash_table_unref(history->wakers);
    g_hash_table_unref(history->verdicts);
    g_free(history);
}

static void watch_stack(struct search *search, const struct stack *stack)
{
    if (g_hash_table_contains(search->histories, stack))
        return;
    struct history *history = g_new(struct history, 1);
    *history = (struct history){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(search->histories, (void *)stack, history);
}

static bool could_be_worker(const struct pools *pools, const struct pool *pool,
                            const struct thread *thread)
{
    if (pool_has_worker(pools, pool, thread))
        return true;
    const struct thread *worker = pool->workers->pdata[0];
    if (thread->created_at != worker->created_at)
        return false;
    const GPtrArray *own = pools->of_thread[thread->index];
    for (guint i = 0; own && i < own->len; i++)
        if (((const struct pool *)own->pdata[i])->chain == pool->chain)
            return false;
    return true;
}

static void note_signal(struct search *search, const struct thread *thread, uint64_t object,
                        const struct stack *stack)
{
    for (struct pool *pool = pools_on(search->pools, thread->process, object); pool;
         pool = pool->same_queue) {
        if (could_be_worker(search->pools, pool, thread))
            continue;
        if (!g_hash_table_contains(search->fed_at, pool))
            g_hash_table_insert(search->fed_at, pool, g_hash_table_new(NULL, NULL));
        g_hash_table_add(g_hash_table_lookup(search->fed_at, pool), (void *)stack_site(stack));
        if (pool->workers->len > 1)
            g_hash_table_add(search->outsiders, (void *)thread);
    }
}

static bool could_answer(const struct search *search, const struct thread *thread)
{
    enum call_family family = call_family(thread->activity.call);
    bool stays_blocked =
        !(thread->activity.flags & LOG_TIMED) && (call_awaits_waker(thread->activity.call) ||
                                                  family == FAMILY_LOCK || family == FAMILY_JOIN);
    return thread->state != THREAD_ENDED && !stays_blocked &&
           !g_hash_table_contains(search->outsiders, thread);
}

static void read_history(struct search *search)
{
    const struct profile *profile = search->pools->profile;
    EACH_POINTER (const struct thread, thread, profile->threads)
        for (uint32_t i = 0; i < thread->woke_count; i++)
            note_signal(search, thread, thread->woke[i].object, thread->woke[i].stack);
    EACH_VALUE (const struct block_event, block, profile->block_events) {
        if (!block->waker || !block->waker_stack || !call_awaits_waker(block->call))
            continue;
        note_signal(search, block->waker, block->object, block->waker_stack);
        struct history *history = g_hash_table_lookup(search->histories, block->stack);
        if (history)
            g_hash_table_add(history->wakers, (void *)block->waker);
    }
    EACH_POINTER (const struct thread, thread, profile->threads)
        search->could_answer[thread->process->index] += could_answer(search, thread);
}

static bool only_woken_by(const struct search *search, const struct stack *stack,
                          const struct pool *pool)
{
    struct history *history = g_hash_table_lookup(search->histories, stack);
    void *verdict = NULL;
    if (g_hash_table_lookup_extended(history->verdicts, pool, NULL, &verdict))
        return verdict != NULL;
    bool only = true;
    GHashTableIter wakers;
    g_hash_table_iter_init(&wakers, history->wakers);
    for (void *key = NULL; only && g_hash_table_iter_next(&wakers, &key, NULL);) {
        const struct thread *waker = key;
        only = waker->process != pool->process || could_be_worker(search->pools, pool, waker);
    }
    g_hash_table_insert(history->verdicts, (void *)pool, GINT_TO_POINTER(only));
    return only;
}

/* ---- Whether a signal was a submission ---- */

static bool among_frames(const struct frame *frame, const struct stack *stack, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (frames_share_function(frame, stack->frames[i]))
            return true;
    return false;
}

/* Whether a function that is no part of the worker's loop made both the signal and the wait. */
static bool in_one_task(const struct stack *signal, const struct stack *wait,
                        const struct stack *idle)
{
    uint32_t task_frames = wait->depth - stack_shared_depth(wait, idle);
    for (uint32_t i = 0; i < signal->depth; i++) {
        const struct frame *frame = signal->frames[i];
        if (!frame->runtime && !frame->wrapper && among_frames(frame, wait, task_frames) &&
            !among_frames(frame, idle, idle->depth))
            return true;
    }
    return false;
}

static bool awaits_own_object(const struct search *search, const struct thread *thread)
{
    for (const struct pool *group =
             pools_on(search->pools, thread->process, thread->activity.object);
         group; group = group->same_queue)
        EACH_POINTER (const struct thread, other, group->workers)
            if (other != thread && other->state == THREAD_ALIVE &&
                other->activity.object == thread->activity.object)
                return false;
    return true;
}

/* A worker also signals its own queue to pass a wake-up on, or to say that there is room. */
static bool submits_to_own_pool(const struct search *search, const struct thread *worker,
                                const struct pool *pool, const struct stack *signal)
{
    GHashTable *sites = g_hash_table_lookup(search->fed_at, pool);
    const struct frame *site = stack_site(signal);
    if (!sites || !site)
        return false;
    bool like_others = g_hash_table_contains(sites, site);
    bool shares_queue = pools_on(search->pools, pool->process, pool->queue)->same_queue;
    bool needs_more_proof = shares_queue || pool->workers->len == 1;
    if (in_one_task(signal, worker->activity.stack, pool->idle_at))
        return like_others || !needs_more_proof;
    /* Inlining, a tail call or a lack of symbols can hide the task's function. */
    return (like_others || !needs_more_proof) &&
           !among_frames(site, pool->idle_at, pool->idle_at->depth) &&
           search->could_answer[pool->process->index] == 0 && awaits_own_object(search, worker);
}

/* The main thread by itself is told of progress, not given work. */
static bool takes_work(const struct pool *pool)
{
    const struct thread *first = pool->workers->pdata[0];
    return pool->declared ||
           (!pool_is_a_lock(pool) && (pool->workers->len > 1 || first->tid != pool->process->pid));
}

static uint64_t last_sleep_on(const struct thread *thread, uint64_t object)
{
    for (uint32_t i = 0; i < thread->slept_on_count; i++)
        if (thread->slept_on[i].object == object)
            return thread->slept_on[i].order;
    return 0;
}

static bool is_submission(const struct search *search, const struct thread *thread,
                          const struct pool *pool, const struct recent *signal)
{
    if (!takes_work(pool) || pool->queue == thread->activity.object ||
        signal->order < last_sleep_on(thread, pool->queue) ||
        !only_woken_by(search, thread->activity.stack, pool))
        return false;
    if (could_be_worker(search->pools, pool, thread))
        return submits_to_own_pool(search, thread, pool, signal->stack);
    /* A lone sleeper may be a caller that was only handed its result by a worker's loop. */
    return pool->workers->len > 1 ||
           in_one_task(signal->stack, thread->activity.stack, pool->idle_at);
}

static void add_submissions(struct search *search, const struct thread *thread)
{
    const struct activity *activity = &thread->activity;
    if (activity->awaited_queue) {
        struct submission proven = {
            thread, pools_on(search->pools, thread->process, activity->awaited_queue),
            activity->submitted_at ? activity->submitted_at : search->pools->profile->no_stack};
        if (proven.pool)
            g_array_append_val(search->found, proven);
        return;
    }
    for (const struct recent *signal = thread->woke; signal < thread->woke + thread->woke_count;
         signal++)
        for (struct pool *pool = pools_on(search->pools, thread->process, signal->object); pool;
             pool = pool->same_queue) {
            struct submission submission = {thread, pool, signal->stack};
            if (is_submission(search, thread, pool, signal))
                g_array_append_val(search->found, submission);
        }
}

GArray *submissions_find(struct pools *pools)
{
    const struct profile *profile = pools->profile;
    g_autoptr(GHashTable) histories = g_hash_table_new_full(NULL, NULL, NULL, history_free);
    g_autoptr(GHashTable) fed_at =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) outsiders = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *answering = g_new0(uint32_t, profile->processes->len);
    struct search search = {pools,     histories,
                            fed_at,    outsiders,
                            answering, g_array_new(false, false, sizeof(struct submission))};
    EACH_POINTER (const struct thread, thread, profile->threads)
        if (awaits_result(thread))
            watch_stack(&search, thread->activity.stack);
    if (g_hash_table_size(histories) == 0)
        return search.found;
    read_history(&search);
    EACH_POINTER (const struct thread, thread, profile->threads)
        if (awaits_result(thread) && (thread->woke_count > 0 || thread->activity.awaited_queue))
            add_submissions(&search, thread);
    return search.found;
}
