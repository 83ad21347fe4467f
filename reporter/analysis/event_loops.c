#include "analysis/event_loops.h"

#include "analysis/steps.h"

/* One slow request to a server can take dozens of polls. So short of MANY_POLLS, the hold must also
 * fill most of its thread's life, never be let go, or be its lock's only hold and use epoll. */
enum { MANY_POLLS = 500, SEVERAL_POLLS = 8, A_FEW_POLLS = 2, POLL_BITS = 16 };

struct long_hold {
    const struct thread *thread;
    lock_instance instance;
    uint64_t start_ns; /* of the first and the last block under it */
    uint64_t end_ns;
    uint64_t polls;
    bool only_hold_with_epoll;
    bool is_loop;
};

static const void *hold_id(const struct held *held)
{
    return GSIZE_TO_POINTER(held->mark >> POLL_BITS);
}

static bool never_released(const struct long_hold *hold)
{
    for (uint32_t i = 0; i < hold->thread->held_count; i++) {
        const struct held *held = &hold->thread->held[i];
        if (held->instance == hold->instance)
            return !(held->flags & LOG_HOLD_SINCE) || held->since_ns <= hold->end_ns;
    }
    return false;
}

static bool spans_loop(const struct long_hold *hold)
{
    uint64_t life_ns = hold->thread->ended_ns - hold->thread->started_ns;
    return hold->polls >= MANY_POLLS ||
           (hold->polls >= SEVERAL_POLLS && hold->end_ns - hold->start_ns >= life_ns / 2) ||
           (hold->polls >= A_FEW_POLLS && (hold->only_hold_with_epoll || never_released(hold)));
}

static void note_block(struct pair_map *holds, const struct block_event *block,
                       const struct held *held)
{
    struct long_hold *hold = pair_map_get(holds, block->thread, hold_id(held));
    if (!hold->thread)
        *hold = (struct long_hold){
            .thread = block->thread, .instance = held->instance, .start_ns = block->start_ns};
    hold->end_ns = END_NS(block);
    hold->only_hold_with_epoll |=
        call_is_epoll(block->call) && held->lock->acquisitions <= held->lock->instances;
    hold->polls = MAX(hold->polls, held->mark & ((1U << POLL_BITS) - 1));
}

struct pair_map *event_loops_find(const struct profile *profile, const struct harm *harm)
{
    struct pair_map *holds = pair_map_new(sizeof(struct long_hold));
    EACH_VALUE (const struct block_event, block, profile->block_events)
        for (uint16_t i = 0; i < block->held_count; i++)
            note_block(holds, block, &block->held[i]);
    EACH_POINTER (struct long_hold, hold, holds->records)
        hold->is_loop = spans_loop(hold) &&
                        harm_between(harm, hold->instance, hold->start_ns, hold->end_ns) == 0;
    return holds;
}

bool event_loops_include(const struct pair_map *loops, const struct thread *thread,
                         const struct held *held)
{
    const struct long_hold *hold = pair_map_find(loops, thread, hold_id(held));
    return hold && hold->is_loop;
}
