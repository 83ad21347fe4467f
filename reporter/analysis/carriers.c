/* For how much of each carrier pin every carrier was stuck, so that no virtual thread could run. */
#include "analysis/pair_map.h"
#include "analysis/steps.h"

struct change {
    const struct process *process;
    uint64_t time_ns;
    int8_t carriers;
    int8_t stuck;
    struct pin *pin; /* whose block begins or ends, or NULL */
};

struct pin_state {
    int blocks;
    uint64_t before_ns; /* the time with all stuck, when the first of them began */
};

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    return a->process != b->process ? COMPARE(a->process->index, b->process->index)
                                    : COMPARE(a->time_ns, b->time_ns);
}

static void add_span(GArray *changes, struct change start, uint64_t end_ns)
{
    struct change pair[] = {start,
                            {start.process, end_ns, -start.carriers, -start.stuck, start.pin}};
    g_array_append_vals(changes, pair, 2);
}

/* Carriers have a queue only if the scheduler started all that it may. */
static GArray *list_changes(const struct profile *profile)
{
    GArray *changes = g_array_new(false, false, sizeof(struct change));
    EACH_POINTER (const struct thread, thread, profile->threads)
        if (thread->is_carrier && thread->queue)
            add_span(changes, (struct change){thread->process, thread->started_ns, .carriers = 1},
                     thread->ended_ns);
    if (changes->len == 0)
        return changes;
    EACH_VALUE (const struct block_event, block, profile->block_events)
        if (block->flags & EVENT_CARRIER && block->thread->is_carrier && block->thread->queue)
            add_span(changes,
                     (struct change){block->thread->process, block->start_ns, 0, 1, block->pin},
                     END_NS(block));
    g_array_sort(changes, compare_changes);
    return changes;
}

void measure_stuck_carriers(struct profile *profile)
{
    g_autoptr(GArray) changes = list_changes(profile);
    g_autoptr(PairMap) states = pair_map_new(sizeof(struct pin_state));
    int carriers = 0, stuck = 0;
    uint64_t all_stuck_ns = 0, last_ns = 0;
    EACH_VALUE (const struct change, change, changes) {
        if (stuck > 0 && stuck >= carriers && stuck >= (int)change->process->carriers)
            all_stuck_ns += change->time_ns - last_ns;
        last_ns = change->time_ns;
        carriers += change->carriers;
        stuck += change->stuck;
        if (!change->pin)
            continue;
        struct pin_state *state = pair_map_get(states, change->pin, NULL);
        if (state->blocks == 0)
            state->before_ns = all_stuck_ns;
        state->blocks += change->stuck;
        if (state->blocks == 0)
            change->pin->all_carriers_ns += all_stuck_ns - state->before_ns;
    }
}
