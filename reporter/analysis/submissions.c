#include "analysis/submissions.h"

#include "analysis/pair_map.h"
#include "analysis/sleep_locks.h"
#include "analysis/wait_graph.h"

/* Who has woken the threads that blocked at one stack. */
struct history {
    GHashTable *wakers;   /* a set of struct thread */
    GHashTable *verdicts; /* by struct pool: whether they are all its workers */
};

/* Who in a process could still wake somebody. */
enum motion { MOTION_NONE, MOTION_CALLERS, MOTION_OTHERS };

struct search {
    struct pools *pools;
    struct pair_map *histories; /* by stack and call */
    GHashTable *fed_at;    /* by struct pool: the set of sites where others signalled its queue */
    GHashTable *outsiders; /* the set of threads that did so */
    GHashTable
        *teams; /* the set of pools whose queue was signalled by more than the first worker */
    const struct thread **newest_child; /* by thread index: the last it started that may live */
    enum motion *motions;               /* by process index */
    GArray *found;
    struct pair_map *woken_from; /* a set: a sleeper's chain, and its waker's site */
};

static bool awaits_result(const struct thread *thread)
{
    return thread_has_settled(thread) && call_awaits_waker(thread->activity.call) &&
           !(thread->activity.flags & LOG_TIMED);
}

/* ---- What the run has shown so far ---- */

static struct history *history_at(const struct search *search, const struct stack *stack,
                                  enum call call)
{
    return pair_map_find(search->histories, stack, call_name(call));
}

static void watch(struct search *search, const struct activity *activity)
{
    struct history *history =
        pair_map_get(search->histories, activity->stack, call_name(activity->call));
    if (!history->wakers)
        *history = (struct history){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
}

static bool could_be_worker(const struct pools *pools, const struct pool *pool,
                            const struct thread *thread)
{
    if (pool_has_worker(pools, pool, thread))
        return true;
    const struct thread *worker = pool->workers->pdata[0];
    if (!threads_started_alike(thread, worker))
        return false;
    const GPtrArray *own = pools->of_thread[thread->index];
    for (guint i = 0; own && i < own->len; i++)
        if (pools_share_loop(own->pdata[i], pool))
            return false;
    return true;
}

static bool is_lone(const struct search *search, const struct pool *pool)
{
    return pool->workers->len == 1 && !g_hash_table_contains(search->teams, pool);
}

static void note_signal(struct search *search, const struct thread *thread, uint64_t object,
                        const struct stack *stack)
{
    for (struct pool *pool = pools_on(search->pools, thread->process, object); pool;
         pool = pool->same_queue) {
        if (could_be_worker(search->pools, pool, thread)) {
            if (thread != pool->workers->pdata[0])
                g_hash_table_add(search->teams, pool);
            continue;
        }
        if (!g_hash_table_contains(search->fed_at, pool))
            g_hash_table_insert(search->fed_at, pool, g_hash_table_new(NULL, NULL));
        g_hash_table_add(g_hash_table_lookup(search->fed_at, pool), (char *)stack_site_text(stack));
        if (!is_lone(search, pool))
            g_hash_table_add(search->outsiders, (void *)thread);
    }
}

static enum motion motion_of(const struct search *search, const struct thread *thread)
{
    enum call_family family = call_family(thread->activity.call);
    bool stays_blocked =
        !(thread->activity.flags & LOG_TIMED) && (call_awaits_waker(thread->activity.call) ||
                                                  family == FAMILY_LOCK || family == FAMILY_JOIN);
    if (thread->state == THREAD_ENDED || stays_blocked)
        return MOTION_NONE;
    bool main_sleeps = thread->tid == thread->process->pid && family == FAMILY_SLEEP;
    return main_sleeps || g_hash_table_contains(search->outsiders, thread) ? MOTION_CALLERS
                                                                           : MOTION_OTHERS;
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
        pair_map_add(search->woken_from, profile_chain(search->pools->profile, block->stack),
                     stack_site(block->waker_stack));
        struct history *history = history_at(search, block->stack, block->call);
        if (history)
            g_hash_table_add(history->wakers, (void *)block->waker);
    }
    EACH_POINTER (const struct thread, thread, profile->threads) {
        if (thread->creator && thread->state != THREAD_ENDED)
            search->newest_child[thread->creator->index] = thread;
        enum motion *motion = &search->motions[thread->process->index];
        *motion = MAX(*motion, motion_of(search, thread));
    }
}

static bool only_woken_by(const struct search *search, const struct activity *activity,
                          const struct pool *pool)
{
    struct history *history = history_at(search, activity->stack, activity->call);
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

static const struct frame *find_function(const struct frame *frame, const struct stack *stack,
                                         uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (frames_share_function(frame, stack->frames[i]))
            return stack->frames[i];
    return NULL;
}

struct task_lines submission_task_lines(const struct stack *signal, const struct stack *wait,
                                        const struct stack *idle)
{
    uint32_t task_frames = wait->depth - stack_shared_depth(wait, idle);
    for (uint32_t i = 0; i < signal->depth; i++) {
        const struct frame *frame = signal->frames[i];
        if (frame->runtime || frame->wrapper || find_function(frame, idle, idle->depth))
            continue;
        struct task_lines lines = {frame, find_function(frame, wait, task_frames)};
        if (lines.wait)
            return lines;
    }
    return (struct task_lines){NULL, NULL};
}

static bool in_one_task(const struct stack *signal, const struct thread *thread,
                        const struct pool *pool)
{
    return submission_task_lines(signal, thread->activity.stack, pool->idle_at).wait != NULL;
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
    bool like_others = g_hash_table_contains(sites, site->text);
    bool shares_queue = pools_on(search->pools, pool->process, pool->queue)->same_queue;
    enum motion motion = search->motions[pool->process->index];
    if (!like_others && (shares_queue || is_lone(search, pool)))
        return false;
    if (pool->presumed)
        return motion == MOTION_NONE || (motion == MOTION_CALLERS && like_others);
    if (in_one_task(signal, worker, pool))
        return true;
    /* Inlining, a tail call or a lack of symbols can hide the task's function. Then it counts if
     * the process is hung in any case, or if only callers move and all else fits. */
    if (motion != MOTION_CALLERS)
        return motion == MOTION_NONE;
    return !find_function(site, pool->idle_at, pool->idle_at->depth) &&
           (awaits_own_object(search, worker) ||
            (like_others && call_family(pool->call) == FAMILY_CONDITION));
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

/* As with std::async, the result may come from a thread that the task started for it. */
static bool has_started_helper(const struct search *search, const struct thread *thread,
                               const struct pool *pool)
{
    const struct thread *child = search->newest_child[thread->index];
    return child && !pool_has_worker(search->pools, pool, child) &&
           in_one_task(child->created_at, thread, pool);
}

static bool sleeps_on_queue_in_task(const struct search *search, const struct thread *thread,
                                    const struct pool *pool)
{
    return call_awaits_waker(thread->activity.call) && thread->activity.object == pool->queue &&
           profile_chain(search->pools->profile, thread->activity.stack) != pool->chain;
}

/* Some pools have one condition for both work and results. Anyone's broadcast wakes such a task, so
 * its wakers prove nothing: it counts if it made the same signal that has brought idle workers
 * work, and nobody is left to make another. */
static bool submits_on_one_condition(const struct search *search, const struct thread *thread,
                                     const struct pool *pool, const struct stack *signal)
{
    enum motion motion = search->motions[pool->process->index];
    if (pool->declared || pool->presumed || call_family(pool->call) != FAMILY_CONDITION ||
        motion != MOTION_NONE || !sleeps_on_queue_in_task(search, thread, pool) ||
        !sleeps_on_queue_in_task(search, pool->workers->pdata[0], pool))
        return false;
    return pair_map_find(search->woken_from, pool->chain, stack_site(signal)) &&
           in_one_task(signal, thread, pool);
}

static bool is_submission(const struct search *search, const struct thread *thread,
                          const struct pool *pool, const struct recent *signal)
{
    if (!takes_work(pool))
        return false;
    if (pool->queue == thread->activity.object)
        return submits_on_one_condition(search, thread, pool, signal->stack);
    if (signal->order < last_sleep_on(thread, pool->queue) ||
        !only_woken_by(search, &thread->activity, pool))
        return false;
    if (could_be_worker(search->pools, pool, thread))
        return !has_started_helper(search, thread, pool) &&
               submits_to_own_pool(search, thread, pool, signal->stack);
    /* A lone sleeper may be a caller that was only handed its result by a worker's loop. */
    return !is_lone(search, pool) || in_one_task(signal->stack, thread, pool);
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
    g_autoptr(PairMap) histories = pair_map_new(sizeof(struct history));
    g_autoptr(GHashTable) fed_at =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    g_autoptr(GHashTable) outsiders = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) teams = g_hash_table_new(NULL, NULL);
    g_autofree const struct thread **children =
        g_new0(const struct thread *, profile->threads->len);
    g_autofree enum motion *motions = g_new0(enum motion, profile->processes->len);
    g_autoptr(PairMap) woken_from = pair_map_new(0);
    struct search search = {
        pools,     histories, fed_at,  outsiders,
        teams,     children,  motions, g_array_new(false, false, sizeof(struct submission)),
        woken_from};
    EACH_POINTER (const struct thread, thread, profile->threads)
        if (awaits_result(thread))
            watch(&search, &thread->activity);
    if (histories->records->len == 0)
        return search.found;
    read_history(&search);
    EACH_POINTER (const struct thread, thread, profile->threads)
        if (awaits_result(thread) && (thread->woke_count > 0 || thread->activity.awaited_queue))
            add_submissions(&search, thread);
    EACH_POINTER (const struct history, history, histories->records) {
        g_hash_table_unref(history->wakers);
        g_hash_table_unref(history->verdicts);
    }
    return search.found;
}
