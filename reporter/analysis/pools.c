#include "analysis/pools.h"

#include <string.h>

#include "analysis/pair_map.h"
#include "analysis/sleep_locks.h"

static uint32_t next_own_frame(const struct stack *stack, uint32_t depth)
{
    while (depth < stack->depth && stack->frames[depth]->runtime)
        depth++;
    return depth;
}

bool threads_started_alike(const struct thread *a, const struct thread *b)
{
    const struct stack *one = a->created_at, *other = b->created_at;
    for (uint32_t i = 0, j = 0; one != other; i++, j++) {
        i = next_own_frame(one, i);
        j = next_own_frame(other, j);
        if (i == one->depth || j == other->depth)
            return i == one->depth && j == other->depth && (one->depth > 0) == (other->depth > 0);
        if (one->frames[i] != other->frames[j])
            return false;
    }
    return true;
}

bool block_was_handed_work(const struct block_event *block)
{
    const struct thread *waker = block->waker;
    if (!waker || threads_started_alike(waker, block->thread))
        return false;
    enum call call = thread_wake_call(waker, block->object);
    return call == CALL_PTHREAD_COND_SIGNAL || call == CALL_CND_SIGNAL;
}

/* ---- Groups of sleepers ---- */

static guint hash_queue(gconstpointer data)
{
    const struct pool *pool = data;
    return g_int64_hash(&pool->queue) + pool->process->index;
}

static gboolean queues_equal(gconstpointer first, gconstpointer second)
{
    const struct pool *a = first, *b = second;
    return a->process == b->process && a->queue == b->queue;
}

struct pool *pools_on(const struct pools *pools, const struct process *process, uint64_t queue)
{
    return g_hash_table_lookup(pools->by_queue, &(struct pool){.process = process, .queue = queue});
}

bool pool_has_worker(const struct pools *pools, const struct pool *pool,
                     const struct thread *thread)
{
    GPtrArray *own = pools->of_thread[thread->index];
    return own && g_ptr_array_find(own, pool, NULL);
}

bool pools_share_loop(const struct pool *a, const struct pool *b)
{
    return a->chain == b->chain && a->call == b->call && !a->presumed;
}

static void add_worker(struct pools *pools, struct pool *pool, const struct thread *thread)
{
    if (pool_has_worker(pools, pool, thread))
        return;
    if (!pools->of_thread[thread->index])
        pools->of_thread[thread->index] = g_ptr_array_new();
    g_ptr_array_add(pools->of_thread[thread->index], pool);
    g_ptr_array_add(pool->workers, (void *)thread);
}

static struct pool *pool_like(struct pools *pools, const struct pool *draft)
{
    struct pool *last = NULL;
    for (struct pool *pool = pools_on(pools, draft->process, draft->queue); pool;
         last = pool, pool = pool->same_queue)
        if (pool->declared || pool->chain == draft->chain)
            return pool;
    struct pool *pool = g_memdup2(draft, sizeof *draft);
    pool->index = pools->all->len;
    pool->workers = g_ptr_array_new();
    g_ptr_array_add(pools->all, pool);
    if (last)
        last->same_queue = pool;
    else
        g_hash_table_add(pools->by_queue, pool);
    return pool;
}

static void note_sleep(struct pools *pools, const struct thread *thread, struct recent sleep)
{
    /* A thread that makes a new future for each call has one object after another. */
    enum { MAX_POOLS_OF_THREAD = 2 * LOG_RECENT };
    const GPtrArray *own = pools->of_thread[thread->index];
    if (!call_awaits_waker(sleep.call) || !sleep.object || thread->queue ||
        (own && own->len >= MAX_POOLS_OF_THREAD))
        return;
    struct pool draft = {.process = thread->process,
                         .queue = sleep.object,
                         .idle_at = sleep.stack,
                         .chain = profile_chain(pools->profile, sleep.stack),
                         .call = sleep.call};
    struct pool *pool = pool_like(pools, &draft);
    if (!pool->declared)
        add_worker(pools, pool, thread);
}

static void note_declared(struct pools *pools, const struct thread *thread)
{
    struct pool draft = {.process = thread->process,
                         .queue = thread->queue,
                         .idle_at = pools->profile->no_stack,
                         .chain = "",
                         .declared = true};
    add_worker(pools, pool_like(pools, &draft), thread);
}

/* ---- Pools that have always had work ----
 * In a burst at the start, a pool can starve before any worker has slept on its queue. Then several
 * threads have signalled an object that nobody slept on, and are blocked in one place. So may their
 * callers have, but those blocked first. */

struct signallers {
    struct pool draft;
    uint64_t first_block_ns;
    GPtrArray *threads;
};

static void note_signals(const struct pools *pools, struct pair_map *groups,
                         const struct thread *thread)
{
    if (!thread->creator || thread->queue || !call_awaits_waker(thread->activity.call))
        return;
    for (const struct recent *wake = thread->woke; wake < thread->woke + thread->woke_count;
         wake++) {
        if (pools_on(pools, thread->process, wake->object))
            continue;
        struct signallers *group =
            pair_map_get(groups, GSIZE_TO_POINTER(wake->object), thread->activity.stack);
        if (!group->threads)
            *group = (struct signallers){{.process = thread->process,
                                          .queue = wake->object,
                                          .idle_at = pools->profile->no_stack,
                                          .chain = "",
                                          .presumed = true},
                                         UINT64_MAX,
                                         g_ptr_array_new()};
        group->first_block_ns = MIN(group->first_block_ns, thread->activity.since_ns);
        g_ptr_array_add(group->threads, (void *)thread);
    }
}

static int compare_latest_first(const void *first, const void *second)
{
    const struct signallers *a = *(void *const *)first, *b = *(void *const *)second;
    return (a->first_block_ns < b->first_block_ns) - (a->first_block_ns > b->first_block_ns);
}

static void presume_pools(struct pools *pools, const struct process *process)
{
    g_autoptr(PairMap) groups = pair_map_new(sizeof(struct signallers));
    EACH_POINTER (const struct thread, thread, process->threads)
        note_signals(pools, groups, thread);
    g_ptr_array_sort(groups->records, compare_latest_first);
    EACH_POINTER (const struct signallers, group, groups->records) {
        if (group->threads->len > 1 && !pools_on(pools, process, group->draft.queue)) {
            struct pool *pool = pool_like(pools, &group->draft);
            EACH_POINTER (const struct thread, thread, group->threads)
                add_worker(pools, pool, thread);
        }
        g_ptr_array_unref(group->threads);
    }
}

/* ---- All pools ---- */

static void pool_free(void *data)
{
    struct pool *pool = data;
    g_ptr_array_unref(pool->workers);
    g_clear_pointer(&pool->maybe_workers, g_ptr_array_unref);
    g_free(pool);
}

struct pools *pools_find(struct profile *profile)
{
    struct pools *pools = g_new0(struct pools, 1);
    pools->profile = profile;
    pools->all = g_ptr_array_new_with_free_func(pool_free);
    pools->by_queue = g_hash_table_new(hash_queue, queues_equal);
    pools->of_thread = g_new0(GPtrArray *, profile->threads->len);
    EACH_POINTER (const struct thread, thread, profile->threads)
        if (thread->queue)
            note_declared(pools, thread);
    EACH_POINTER (const struct thread, thread, profile->threads)
        for (uint32_t i = 0; i < thread->slept_on_count; i++)
            note_sleep(pools, thread, thread->slept_on[i]);
    /* A thread's list is short, and goes with its slot. */
    EACH_VALUE (const struct block_event, block, profile->block_events)
        if (block->idle)
            note_sleep(pools, block->thread,
                       (struct recent){block->object, 0, block->stack, block->call});
    EACH_POINTER (const struct process, process, profile->processes)
        presume_pools(pools, process);
    return pools;
}

void pools_free(struct pools *pools)
{
    for (guint i = 0; i < pools->profile->threads->len; i++)
        g_clear_pointer(&pools->of_thread[i], g_ptr_array_unref);
    g_free(pools->of_thread);
    g_hash_table_unref(pools->by_queue);
    g_ptr_array_unref(pools->all);
    g_free(pools);
}

bool pool_is_a_lock(const struct pool *pool)
{
    /* Python's global lock and its programs' locks, whose innermost frames may have no names. */
    uint32_t end = MIN(pool->idle_at->depth, stack_site_depth(pool->idle_at) + 3);
    for (uint32_t i = 0; i < end; i++) {
        const char *name = pool->idle_at->frames[i]->short_name;
        if (strstr(name, "PyEval_") || strstr(name, "PyThread_"))
            return true;
    }
    return stack_names_lock(pool->idle_at);
}

/* ---- Workers that never slept on the queue ---- */

/* The function that both takes tasks and runs them; without symbols, its call of the task. */
static const struct frame *loop_frame(const struct pool *pool, const struct stack *task)
{
    uint32_t inner = task->depth - stack_shared_depth(task, pool->idle_at);
    if (inner > 0 && inner < task->depth && !task->frames[inner - 1]->function &&
        (task->frames[inner]->runtime || !task->frames[inner]->function))
        inner--;
    return inner < task->depth && !task->frames[inner]->runtime ? task->frames[inner] : NULL;
}

static bool runs_function(const struct stack *stack, const struct frame *function)
{
    for (uint32_t i = 0; i < stack->depth; i++)
        if (frames_share_function(stack->frames[i], function))
            return true;
    return false;
}

static bool may_run_loop(const struct pool *pool, const struct thread *thread,
                         const struct frame *loop)
{
    const struct thread *worker = pool->workers->pdata[0];
    if (pool->presumed)
        return threads_started_alike(thread, worker) && !thread->activity.idle;
    const struct stack *stack = thread->activity.stack;
    if (stack->depth == 0 && thread->slept_on_count > 0)
        stack = thread->slept_on[0].stack;
    bool is_whole = stack->depth > 0 && stack->depth < LOG_MAX_FRAMES;
    if (loop && is_whole && (loop->function || runs_function(stack, loop)))
        return runs_function(stack, loop);
    /* One function can start threads from several offsets. */
    if (stack->depth == 0 && stack_is_stripped(worker->created_at))
        return thread->creator == worker->creator;
    return stack_site(thread->created_at) == stack_site(worker->created_at);
}

static bool serves_another_queue(const struct pools *pools, const struct pool *pool,
                                 const struct thread *thread)
{
    const GPtrArray *own = pools->of_thread[thread->index];
    if (!own)
        return false;
    EACH_POINTER (const struct pool, other, own)
        if (other != pool && (other->declared || pools_share_loop(other, pool)))
            return true;
    return false;
}

void pool_add_late_workers(struct pools *pools, struct pool *pool, const struct stack *task)
{
    if (pool->maybe_workers)
        return;
    pool->maybe_workers = g_ptr_array_new();
    if (pool->declared)
        return;
    const struct thread *model = pool->workers->pdata[0];
    const struct frame *loop = loop_frame(pool, task);
    bool start_is_telling = model->created_at->depth > 0;
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    EACH_POINTER (struct thread, thread, pool->process->threads) {
        if (serves_another_queue(pools, pool, thread))
            start_is_telling &= !threads_started_alike(thread, model);
        else if (!pool_has_worker(pools, pool, thread) && may_run_loop(pool, thread, loop))
            g_ptr_array_add(candidates, thread);
    }
    EACH_POINTER (struct thread, thread, candidates) {
        if (start_is_telling && threads_started_alike(thread, model))
            add_worker(pools, pool, thread);
        else
            g_ptr_array_add(pool->maybe_workers, thread);
    }
}

/* ---- Names ---- */

/* What the workers' names have in common, less a number. Threads inherit their creator's name. */
static const char *common_name(struct profile *profile, const struct pool *pool)
{
    const struct thread *first = pool->workers->pdata[0];
    if (first->creator && first->creator->name == first->name)
        return "";
    size_t length = strlen(first->name);
    EACH_POINTER (const struct thread, worker, pool->workers)
        while (worker->state != THREAD_UNSEEN && strncmp(worker->name, first->name, length) != 0)
            length--;
    while (length > 0 && strchr("0123456789-_#:/. ", first->name[length - 1]))
        length--;
    return profile_printf(profile, "%.*s", (int)length, first->name);
}

/* The innermost line of `stack` that is not on the way to `other`. */
static const char *telling_line(const struct stack *stack, const struct stack *other)
{
    for (uint32_t i = stack_site_depth(stack); i < stack->depth && i < other->depth; i++)
        if (stack->frames[i] != other->frames[i] && !stack->frames[i]->runtime)
            return stack->frames[i]->text;
    return stack_site_text(stack);
}

const char *pool_phrase(struct profile *profile, const struct pool *pool, const struct pool *other)
{
    if (((const struct thread *)pool->workers->pdata[0])->is_carrier)
        return "the scheduler of virtual threads";
    const char *name = common_name(profile, pool);
    if (*name && (!other || name != common_name(profile, other)))
        return profile_printf(profile, "the pool \"%s\"", name);
    const struct thread *worker = pool->workers->pdata[0];
    if (worker->created_at->depth == 0)
        return profile_printf(profile, "the pool of thread %u", worker->tid);
    const struct thread *rival = other ? other->workers->pdata[0] : worker;
    return profile_printf(profile, "the pool started in %s",
                          telling_line(worker->created_at, rival->created_at));
}
