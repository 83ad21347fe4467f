/* Adds up the waits of each lock and of each of its waiters. */
#include "analysis/pair_map.h"
#include "analysis/steps.h"

void count_waits(struct profile *profile)
{
    g_autoptr(PairMap) waited = pair_map_new(0);
    EACH_VALUE (const struct wait_event, event, profile->wait_events) {
        if (event->flags & EVENT_HIDDEN)
            continue;
        struct waiter *waiter = profile_waiter(profile, event->lock, event->stack);
        waiter->call = event->call;
        timing_add(&waiter->wait, event->duration_ns);
        timing_add(&event->lock->wait, event->duration_ns);
        event->lock->waiting_threads += pair_map_add(waited, event->lock, event->thread);
    }
}
