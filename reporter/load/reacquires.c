#include "load/reacquires.h"

/* So many holds in a row are a busy mutex, whatever they add up to. */
enum { MOST_HOLDS_SUMMED = 1024 };

static uint64_t end_of(const struct hold_event *hold)
{
    return hold->start_ns + hold->duration_ns;
}

static int compare_holds(const void *first, const void *second)
{
    const struct hold_event *a = *(void *const *)first, *b = *(void *const *)second;
    if (a->instance != b->instance)
        return a->instance < b->instance ? -1 : 1;
    return (end_of(a) > end_of(b)) - (end_of(a) < end_of(b));
}

static GPtrArray *sorted_holds(const GArray *holds, guint first)
{
    GPtrArray *sorted = g_ptr_array_sized_new(holds->len - first);
    for (guint i = first; i < holds->len; i++)
        g_ptr_array_add(sorted, &g_array_index(holds, struct hold_event, i));
    g_ptr_array_sort(sorted, compare_holds);
    return sorted;
}

static guint first_ending_after(const GPtrArray *holds, lock_instance instance, uint64_t time_ns)
{
    guint low = 0, high = holds->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        const struct hold_event *hold = holds->pdata[middle];
        if (hold->instance < instance || (hold->instance == instance && end_of(hold) <= time_ns))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Otherwise the time after the signal went to the scheduler, not to the mutex. */
static bool stayed_taken(const GPtrArray *holds, const struct block_event *block)
{
    uint64_t end_ns = block->start_ns + block->duration_ns, free_from_ns = block->woken_ns;
    uint64_t taken_ns = 0;
    guint first = first_ending_after(holds, block->mutex_instance, block->woken_ns);
    for (guint i = first; i < holds->len; i++) {
        const struct hold_event *hold = holds->pdata[i];
        if (hold->instance != block->mutex_instance || hold->start_ns >= end_ns)
            break;
        if (hold->thread == block->thread)
            break;
        uint64_t from_ns = MAX(hold->start_ns, free_from_ns), to_ns = MIN(end_of(hold), end_ns);
        taken_ns += to_ns > from_ns ? MIN(to_ns - from_ns, hold->held_ns) : 0;
        free_from_ns = MAX(free_from_ns, to_ns);
        if (taken_ns >= MAX(block->thread->process->min_block_ns, 1) ||
            i - first >= MOST_HOLDS_SUMMED)
            return true;
    }
    return false;
}

static void split_block(struct profile *profile, struct block_event *block)
{
    struct wait_event wait = {
        .start_ns = block->woken_ns,
        .duration_ns = block->start_ns + block->duration_ns - block->woken_ns,
        .thread = block->thread,
        .lock = block->mutex,
        .stack = block->stack,
        .instance = block->mutex_instance,
        .call = block->call,
        .flags = EVENT_REACQUIRE,
    };
    g_array_append_val(profile->wait_events, wait);
    block->duration_ns -= wait.duration_ns;
}

void reacquires_add_waits(struct profile *profile, guint first_hold, guint first_block)
{
    g_autoptr(GPtrArray) holds = NULL;
    for (guint i = first_block; i < profile->block_events->len; i++) {
        struct block_event *block = &g_array_index(profile->block_events, struct block_event, i);
        uint64_t after_signal_ns = block->start_ns + block->duration_ns - block->woken_ns;
        if (!block->mutex || !block->woken_ns ||
            after_signal_ns < block->thread->process->min_block_ns)
            continue;
        if (!holds)
            holds = sorted_holds(profile->hold_events, first_hold);
        if (stayed_taken(holds, block))
            split_block(profile, block);
    }
}
