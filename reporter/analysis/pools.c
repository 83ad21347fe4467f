#include "analysis/pools.h"

#include <string.h>

#include "analysis/sleep_locks.h"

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

/* The function that both takes tasks and runs them, if it is known by name. */
static const struct frame *loop_frame(const struct pool *pool, const struct stack *task)
{
    uint32_t shared = stack_shared_depth(task, pool->idle_at);
    const struct frame *frame = shared ? task->frames[task->depth - shared] : NULL;
    return frame && frame->function && !frame->runtime ? frame : NULL;
}

static bool runs_function(const struct stack *stack, const struct frame *function)
{
    for (uint32_t i = 0; i < stack->depth; i++)
        if (frames_share_function(stack->frames[i], function))
            return true;
    return false;
}

static bool may_run_loop(const struct thread *thread, const struct frame *loop,
                         const struct thread *worker)
{
    const struct stack *stack = thread->activity.stack;
    if (stack->depth == 0 && thread->slept_on_count > 0)
        stack = thread->slept_on[0].stack;
    if (loop && stack->depth > 0 && stack->depth < LOG_MAX_FRAMES)
        return runs_function(stack, loop);
    return stack_site(thread->created_at) == stack_site(worker->created_at);
}

/* Two pools can share one worker function. */
static bool serves_another_queue(const struct pools *pools, const struct pool *pool,
                                 const struct thread *thread)
{
    const GPtrArray *own = pools->of_thread[thread->index];
    if (!own)
        return false;
    EACH_POINTER (const struct pool, other, own)
        if (other != pool && (other->declared || other->chain == pool->chain))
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
            start_is_telling &= thread->created_at != model->created_at;
        else if (!pool_has_worker(pools, pool, thread) && may_run_loop(thread, loop, model))
            g_ptr_array_add(candidates, thread);
    }
    EACH_POINTER (struct thread, thread, candidates) {
        if (start_is_telling && thread->created_at == model->created_at)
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
