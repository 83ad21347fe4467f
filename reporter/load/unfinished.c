#include "load/unfinished.h"

#include <string.h>

struct unfinished {
    struct run_loader *run;
    struct profile *profile;
    GHashTable
        *last_waiters;       /* lock_instance -> the struct thread that waits for it until latest */
    GHashTable *last_blocks; /* struct thread -> 1 + the index of its last block under a lock */
};

static bool is_waiting(const struct thread *thread)
{
    return call_family(thread->activity.call) == FAMILY_LOCK;
}

static const struct thread *last_waiter(const struct unfinished *state, lock_instance instance)
{
    return g_hash_table_lookup(state->last_waiters, GUINT_TO_POINTER(instance));
}

static void add_wait(struct unfinished *state, struct thread *thread)
{
    const struct activity *activity = &thread->activity;
    struct wait_event wait = {
        .start_ns = activity->since_ns,
        .duration_ns = activity->for_ns,
        .thread = thread,
        .lock = activity->lock,
        .stack = activity->stack,
        .instance = activity->instance,
        .call = activity->call,
        .flags = activity->flags | EVENT_UNFINISHED,
    };
    g_array_append_val(state->profile->wait_events, wait);
    const struct thread *other = last_waiter(state, activity->instance);
    if (!other || other->ended_ns < thread->ended_ns)
        g_hash_table_insert(state->last_waiters, GUINT_TO_POINTER(activity->instance), thread);
}

/* A slot has no marks. A hold that already spanned the thread's last block keeps the mark that it
 * had there, so that it is still known as one that spans an event loop. */
static uint64_t inherited_mark(const struct block_event *last, const struct held *held)
{
    if (!last || held->since_ns > last->start_ns + last->duration_ns)
        return 0;
    for (uint32_t i = 0; i < last->held_count; i++)
        if (last->held[i].instance == held->instance)
            return last->held[i].mark;
    return 0;
}

static void add_block(struct unfinished *state, struct thread *thread)
{
    GArray *blocks = state->profile->block_events;
    size_t found = GPOINTER_TO_SIZE(g_hash_table_lookup(state->last_blocks, thread));
    const struct block_event *last =
        found ? &g_array_index(blocks, struct block_event, found - 1) : NULL;
    uint16_t count = MIN(thread->held_count, UINT16_MAX);
    struct held *held = profile_alloc(state->profile, count * sizeof *held);
    for (uint16_t i = 0; i < count; i++) {
        held[i] = thread->held[i];
        held[i].mark = inherited_mark(last, &held[i]);
    }
    const struct activity *activity = &thread->activity;
    struct block_event block = {
        .start_ns = activity->since_ns,
        .duration_ns = activity->for_ns,
        .thread = thread,
        .stack = activity->stack,
        .peer = activity->peer,
        .object = activity->object,
        .mutex = activity->lock,
        .mutex_instance = activity->instance,
        .held = held,
        .held_count = count,
        .call = activity->call,
        .flags = activity->flags | EVENT_UNFINISHED,
    };
    g_array_append_val(blocks, block);
}

/* The earliest time at which the thread is known to have had the lock. */
static uint64_t held_since(const struct thread *thread, const struct held *held)
{
    if (held->flags & LOG_HOLD_SINCE)
        return MIN(held->since_ns, thread->ended_ns);
    if (thread->activity.call)
        return MIN(thread->activity.since_ns, thread->ended_ns);
    return thread->ended_ns - (thread->ended_ns > thread->started_ns);
}

/* A lock outlasts its holder, unless the kernel frees it. */
static uint64_t held_until(const struct unfinished *state, const struct thread *thread,
                           const struct held *held)
{
    const struct thread *waiter = last_waiter(state, held->instance);
    bool freed = held->lock->robust || held->lock->kind == LOCK_FILE;
    return waiter && !freed ? MAX(thread->ended_ns, waiter->ended_ns) : thread->ended_ns;
}

static const struct stack *last_seen(const struct thread *thread, const struct held *held)
{
    if (thread->activity.stack->depth)
        return thread->activity.stack;
    return held->seen_at && held->seen_at->depth ? held->seen_at : held->acquired_at;
}

static void add_hold(struct unfinished *state, struct thread *thread, const struct held *held)
{
    uint64_t start_ns = held_since(thread, held);
    uint64_t duration_ns = held_until(state, thread, held) - start_ns;
    struct hold_event hold = {
        .start_ns = start_ns,
        .duration_ns = duration_ns,
        .held_ns = duration_ns,
        .thread = thread,
        .lock = held->lock,
        .acquired_at = held->acquired_at,
        .stack = last_seen(thread, held),
        .instance = held->instance,
        .count = 1,
        .flags = held->flags | EVENT_UNFINISHED,
    };
    g_array_append_val(state->profile->hold_events, hold);
    bool timed = held->flags & LOG_HOLD_SINCE || thread->activity.call;
    if (timed && thread->selected && held->lock->kind < LOCK_MONITOR &&
        loader_cut(state->run, &start_ns, &duration_ns))
        timing_add(&profile_hold_site(state->profile, held->lock, held->acquired_at)->hold,
                   duration_ns);
}

static void add_activity(struct unfinished *state, struct thread *thread)
{
    if (thread->activity.call == CALL_NONE)
        return;
    thread->activity.for_ns = thread->process->ended_ns - thread->activity.since_ns;
    if (is_waiting(thread))
        add_wait(state, thread);
    if (!is_waiting(thread) || thread->activity.flags & EVENT_CARRIER)
        add_block(state, thread);
}

void unfinished_add_events(struct run_loader *run, guint first_thread, guint first_block)
{
    struct profile *profile = run->profile;
    g_autoptr(GHashTable) last_waiters = loader_new_table(NULL);
    g_autoptr(GHashTable) last_blocks = loader_new_table(NULL);
    struct unfinished state = {run, profile, last_waiters, last_blocks};
    for (guint i = first_block; i < profile->block_events->len; i++) {
        const struct block_event *block =
            &g_array_index(profile->block_events, struct block_event, i);
        if (block->held_count && block->thread->held_count)
            g_hash_table_insert(last_blocks, block->thread, GSIZE_TO_POINTER((size_t)i + 1));
    }
    for (guint i = first_thread; i < profile->threads->len; i++)
        add_activity(&state, profile->threads->pdata[i]);
    for (guint i = first_thread; i < profile->threads->len; i++) {
        struct thread *thread = profile->threads->pdata[i];
        for (uint32_t j = 0; j < thread->held_count; j++)
            add_hold(&state, thread, &thread->held[j]);
    }
}
