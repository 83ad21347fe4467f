/* Finds each thread's way of waiting for work: the outermost recurring block in its loop. Where
 * that is in doubt both blocks are idle, since a busy one can raise an alarm. */
#include "analysis/pools.h"
#include "analysis/sleep_locks.h"
#include "analysis/steps.h"

enum {
    UNTIL_SHUTDOWN_NS = 1000000000, /* a spare worker that is woken only to end */
    MAX_RIVALS = 8,    /* a thread's outermost sites, to which its others are compared */
    CLEARLY_DEEPER = 3 /* frames; a queue's own functions can add up to two */
};

/* One thread's blocks from one stack. */
struct site {
    const struct block_event *latest;
    uint64_t start_ns;
    uint64_t count;
    uint32_t depth; /* in the program's own frames */
    bool recurring;
    bool is_lock;
    bool idle;
};

struct queue {
    uint32_t sleepers;
    bool handed_work;
};

static enum call_family family_of(const struct site *site)
{
    return call_family(site->latest->call);
}

static uint32_t own_depth(const struct stack *stack)
{
    uint32_t depth = 0;
    for (uint32_t i = 0; i < stack->depth; i++)
        depth += !stack->frames[i]->runtime && !stack->frames[i]->wrapper;
    return depth;
}

static bool reads_a_file(const struct block_event *block)
{
    return block->call == CALL_PREAD || block->call == CALL_PREADV ||
           (block->peer && block->peer[0] == '/' && !g_str_has_prefix(block->peer, "/dev/") &&
            block->call != CALL_RECV && block->call != CALL_RECVMSG);
}

static bool can_await_work(const struct site *site)
{
    switch (family_of(site)) {
    case FAMILY_CONDITION:
    case FAMILY_SEMAPHORE:
    case FAMILY_FUTEX:
        return !site->is_lock;
    case FAMILY_INPUT:
        return !reads_a_file(site->latest);
    case FAMILY_POLL:
    case FAMILY_ACCEPT:
    case FAMILY_JOIN:
    case FAMILY_CHILD:
    case FAMILY_SLEEP:
        return true;
    default:
        return false;
    }
}

static bool awaits_signal(enum call call)
{
    return call >= CALL_PAUSE && call <= CALL_SIGTIMEDWAIT;
}

/* A loop that has gone round only once, because no work ever came. */
static bool is_dormant(const struct site *site, guint thread_sites)
{
    const struct block_event *block = site->latest;
    const struct thread *thread = block->thread;
    if (block->held_count > 0)
        return false;
    if (family_of(site) == FAMILY_ACCEPT || awaits_signal(block->call) ||
        call_is_epoll(block->call))
        return true;
    if (block->flags & EVENT_UNFINISHED && thread->process->state == PROCESS_EXITED)
        return true;
    bool all_its_life = block->duration_ns >= (thread->ended_ns - thread->started_ns) / 10 * 9;
    if (family_of(site) == FAMILY_JOIN || family_of(site) == FAMILY_CHILD)
        return !(block->flags & EVENT_UNFINISHED);
    if (!(block->flags & EVENT_UNFINISHED))
        return family_of(site) == FAMILY_CONDITION && all_its_life &&
               block->duration_ns >= UNTIL_SHUTDOWN_NS;
    return all_its_life && thread_sites == 1 && thread->creator && thread->woke_count == 0 &&
           call_awaits_waker(block->call);
}

/* Whether `inner` is part of the work that the loop of `outer` does. */
static bool runs_inside(const struct site *inner, const struct site *outer)
{
    uint64_t inner_end_ns = END_NS(inner->latest), outer_end_ns = END_NS(outer->latest);
    if (outer == inner || outer->start_ns >= inner_end_ns || inner->start_ns >= outer_end_ns)
        return false;
    bool sleeps = family_of(inner) == FAMILY_SLEEP, outer_sleeps = family_of(outer) == FAMILY_SLEEP;
    if (outer->is_lock)
        return sleeps && inner->depth >= outer->depth;
    if (sleeps != outer_sleeps)
        return sleeps && (inner->depth >= outer->depth || outer->start_ns < inner->start_ns);
    if (call_awaits_waker(inner->latest->call) && inner->latest->object == outer->latest->object)
        return false;
    if (outer->start_ns < inner->start_ns)
        return outer->depth <= inner->depth || outer_end_ns > inner_end_ns;
    uint32_t margin = call_awaits_waker(inner->latest->call) ? CLEARLY_DEEPER : 1;
    return inner->depth >= outer->depth + margin;
}

static int compare_depths(const void *first, const void *second)
{
    const struct site *a = *(struct site *const *)first, *b = *(struct site *const *)second;
    return COMPARE(a->depth, b->depth);
}

static void judge_thread(GPtrArray *sites)
{
    const struct site *rivals[MAX_RIVALS];
    int rival_count = 0;
    g_ptr_array_sort(sites, compare_depths);
    EACH_POINTER (const struct site, site, sites)
        if (rival_count < MAX_RIVALS && site->count > 1 && (site->is_lock || can_await_work(site)))
            rivals[rival_count++] = site;
    EACH_POINTER (struct site, site, sites) {
        site->idle = can_await_work(site) && (site->recurring || is_dormant(site, sites->len));
        for (int i = 0; i < rival_count && site->idle; i++)
            site->idle = !runs_inside(site, rivals[i]);
    }
}

static void gather_sites(struct profile *profile, struct pair_map *sites, GPtrArray **by_thread)
{
    g_autoptr(PairMap) locks = sleep_locks_find(profile);
    EACH_VALUE (const struct block_event, block, profile->block_events) {
        struct site *site = pair_map_get(sites, block->thread, block->stack);
        if (site->count++ == 0) {
            site->start_ns = block->start_ns;
            site->depth = own_depth(block->stack);
            site->is_lock = sleep_locks_include(locks, profile, block);
            if (!by_thread[block->thread->index])
                by_thread[block->thread->index] = g_ptr_array_new();
            g_ptr_array_add(by_thread[block->thread->index], site);
        }
        site->latest = block;
    }
}

/* Where several workers first slept on one queue. Each may have had a single task, or found the
 * others waiting. */
static void add_queues(const struct profile *profile, GHashTable *stacks)
{
    g_autofree bool *has_blocked = g_new0(bool, profile->threads->len);
    g_autoptr(PairMap) queues = pair_map_new(sizeof(struct queue));
    EACH_VALUE (const struct block_event, block, profile->block_events) {
        if (has_blocked[block->thread->index] || !call_awaits_waker(block->call))
            continue;
        has_blocked[block->thread->index] = true;
        struct queue *queue = pair_map_get(queues, block->stack, GSIZE_TO_POINTER(block->object));
        queue->handed_work = queue->handed_work || block_was_handed_work(block);
        if (++queue->sleepers > 1 && queue->handed_work && block->held_count == 0)
            g_hash_table_add(stacks, (void *)block->stack);
    }
}

/* A site recurs for all threads if it does for one: a spare worker may have slept there once. */
static void mark_recurring(const struct profile *profile, const struct pair_map *sites)
{
    g_autoptr(GHashTable) stacks = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct block, short_blocks, profile->blocks)
        if (short_blocks->timing.count > profile->threads->len)
            g_hash_table_add(stacks, (void *)short_blocks->stack);
    EACH_POINTER (const struct site, site, sites->records)
        if (site->count > 1)
            g_hash_table_add(stacks, (void *)site->latest->stack);
    add_queues(profile, stacks);
    EACH_POINTER (struct site, site, sites->records)
        site->recurring = g_hash_table_contains(stacks, site->latest->stack);
}

static bool is_idle(unsigned flags, bool by_behaviour)
{
    return flags & (LOG_IDLE | LOG_BUSY | LOG_CARRIER) ? flags & LOG_IDLE : by_behaviour;
}

/* Rust's usual pool shares a channel as `receiver.lock().recv()`: one idle worker sleeps in the
 * channel, and the others on the lock, at that line or the one before. */
static void mark_followers(struct profile *profile, const struct pair_map *sites)
{
    g_autoptr(PairMap) lines = pair_map_new(0);
    EACH_POINTER (const struct site, site, sites->records) {
        const struct frame *frame = stack_site(site->latest->stack);
        if (!site->idle || !frame || !frame->line || family_of(site) != FAMILY_FUTEX)
            continue;
        const char *chain = profile_chain(profile, site->latest->stack);
        pair_map_add(lines, chain, GUINT_TO_POINTER(frame->line));
        pair_map_add(lines, chain, GUINT_TO_POINTER(frame->line - 1));
    }
    EACH_POINTER (struct site, site, sites->records) {
        const struct frame *frame = stack_site(site->latest->stack);
        if (site->is_lock && frame)
            site->idle = pair_map_find(lines, profile_chain(profile, site->latest->stack),
                                       GUINT_TO_POINTER(frame->line)) != NULL;
    }
}

void mark_idle(struct profile *profile)
{
    g_autoptr(PairMap) sites = pair_map_new(sizeof(struct site));
    GPtrArray **by_thread = g_new0(GPtrArray *, profile->threads->len);
    gather_sites(profile, sites, by_thread);
    mark_recurring(profile, sites);
    for (guint i = 0; i < profile->threads->len; i++) {
        if (by_thread[i])
            judge_thread(by_thread[i]);
    }
    mark_followers(profile, sites);
    EACH_POINTER (struct thread, thread, profile->threads) {
        g_autoptr(GPtrArray) own = by_thread[thread->index];
        if (!own)
            continue;
        const struct site *site = pair_map_find(sites, thread, thread->activity.stack);
        thread->activity.idle =
            is_idle(thread->activity.flags,
                    site && site->idle && site->latest->call == thread->activity.call);
    }
    g_free(by_thread);
    EACH_VALUE (struct block_event, block, profile->block_events)
        block->idle = is_idle(
            block->flags, ((struct site *)pair_map_find(sites, block->thread, block->stack))->idle);
}
