#include "load/selection.h"

#include <string.h>

static uint64_t scaled(uint64_t value, uint64_t part, uint64_t whole)
{
    return part == whole ? value : (uint64_t)((unsigned __int128)value * part / whole);
}

/* `straddling` gets, for each instance, the latest end of a wait that --to cuts. */
static void cut_waits(const struct run_loader *run, guint first, GHashTable *straddling)
{
    GArray *waits = run->profile->wait_events;
    guint kept = first;
    for (guint i = first; i < waits->len; i++) {
        struct wait_event wait = g_array_index(waits, struct wait_event, i);
        uint64_t end_ns = wait.start_ns + wait.duration_ns;
        if (!loader_cut(run, &wait.start_ns, &wait.duration_ns))
            continue;
        void *instance = GUINT_TO_POINTER(wait.instance);
        if (end_ns > run->to_ns &&
            end_ns > GPOINTER_TO_SIZE(g_hash_table_lookup(straddling, instance)))
            g_hash_table_insert(straddling, instance, GSIZE_TO_POINTER(end_ns));
        g_array_index(waits, struct wait_event, kept++) = wait;
    }
    g_array_set_size(waits, kept);
}

/* A hold with no exact start began before every wait that it overlaps. So one that was noticed only
 * after --to can still be to blame for time before it. */
static void move_back_late_hold(const struct run_loader *run, struct hold_event *hold,
                                GHashTable *straddling)
{
    if (hold->flags & LOG_HOLD_EXACT || hold->start_ns < run->to_ns)
        return;
    void *instance = GUINT_TO_POINTER(hold->instance);
    if (hold->start_ns <= GPOINTER_TO_SIZE(g_hash_table_lookup(straddling, instance))) {
        hold->start_ns = run->to_ns - 1;
        hold->duration_ns = hold->held_ns = hold->count = 1;
    }
}

static void cut_holds(const struct run_loader *run, guint first, GHashTable *straddling)
{
    GArray *holds = run->profile->hold_events;
    guint kept = first;
    for (guint i = first; i < holds->len; i++) {
        struct hold_event hold = g_array_index(holds, struct hold_event, i);
        move_back_late_hold(run, &hold, straddling);
        uint64_t whole_ns = hold.duration_ns;
        if (!loader_cut(run, &hold.start_ns, &hold.duration_ns))
            continue;
        hold.held_ns = scaled(hold.held_ns, hold.duration_ns, whole_ns);
        hold.count = MAX(1, scaled(hold.count, hold.duration_ns, whole_ns));
        g_array_index(holds, struct hold_event, kept++) = hold;
    }
    g_array_set_size(holds, kept);
}

static void cut_blocks(const struct run_loader *run, guint first)
{
    GArray *blocks = run->profile->block_events;
    guint kept = first;
    for (guint i = first; i < blocks->len; i++) {
        struct block_event block = g_array_index(blocks, struct block_event, i);
        if (!loader_cut(run, &block.start_ns, &block.duration_ns))
            continue;
        if (block.woken_ns)
            block.woken_ns =
                CLAMP(block.woken_ns, block.start_ns, block.start_ns + block.duration_ns);
        g_array_index(blocks, struct block_event, kept++) = block;
    }
    g_array_set_size(blocks, kept);
}

void selection_cut_run(const struct run_loader *run, struct event_counts before)
{
    if (!run->profile->filters.from_ns && !run->profile->filters.to_ns)
        return;
    g_autoptr(GHashTable) straddling = loader_new_table(NULL);
    cut_waits(run, before.waits, straddling);
    cut_holds(run, before.holds, straddling);
    cut_blocks(run, before.blocks);
}

static void hide_events(struct profile *profile)
{
    EACH_VALUE (struct wait_event, wait, profile->wait_events) {
        wait->flags |= wait->thread->selected && wait->lock->selected ? 0 : EVENT_HIDDEN;
    }
    EACH_VALUE (struct hold_event, hold, profile->hold_events) {
        hold->flags |= hold->thread->selected && hold->lock->selected ? 0 : EVENT_HIDDEN;
    }
    EACH_VALUE (struct block_event, block, profile->block_events) {
        block->flags |= block->thread->selected ? 0 : EVENT_HIDDEN;
    }
}

/* Every kind of event starts with its time. */
static int compare_times(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

void selection_finish(struct profile *profile)
{
    hide_events(profile);
    GArray *lists[] = {profile->wait_events,  profile->hold_events, profile->block_events,
                       profile->order_events, profile->spin_events, profile->spawn_events,
                       profile->misuse_events};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_array_sort(lists[i], compare_times);
}
