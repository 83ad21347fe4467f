/* Adds up the blocks that are not pins. */
#include "analysis/leader.h"
#include "analysis/steps.h"

struct idle_balance {
    uint64_t idle_ns;
    uint64_t busy_ns;
};

/* A row's stack can be one thread's way to wait for work, and part of another's work. */
static void mark_idle_rows(struct profile *profile, const struct pair_map *balances)
{
    EACH_POINTER (struct block, row, profile->blocks) {
        const struct idle_balance *balance = pair_map_find(balances, row, NULL);
        enum call_family family = call_family(row->call);
        row->idle = balance ? balance->idle_ns > balance->busy_ns
                            : family == FAMILY_POLL || family == FAMILY_ACCEPT ||
                                  row->call == CALL_AWAIT_WORK;
    }
}

void collect_blocks(struct profile *profile)
{
    g_autoptr(PairMap) peers = pair_map_new(sizeof(struct lead));
    g_autoptr(PairMap) balances = pair_map_new(sizeof(struct idle_balance));
    /* Under --lock, only the blocks that are its pins have to do with the lock. */
    if (profile->filters.lock)
        g_ptr_array_set_size(profile->blocks, 0);
    EACH_VALUE (struct block_event, event, profile->block_events) {
        /* A carrier's wait is a block too, but only for the sake of its pin. */
        if ((profile->filters.lock || call_family(event->call) == FAMILY_LOCK) && !event->pin)
            event->flags |= EVENT_HIDDEN;
        if (event->pin || event->flags & EVENT_HIDDEN)
            continue;
        struct block *row = event->block = profile_block(profile, event->call, event->stack);
        timing_add(&row->timing, event->duration_ns);
        row->peer = leader_after(peers, row, row->peer, event->peer, event->duration_ns);
        struct idle_balance *balance = pair_map_get(balances, row, NULL);
        *(event->idle ? &balance->idle_ns : &balance->busy_ns) += event->duration_ns;
    }
    mark_idle_rows(profile, balances);
}
