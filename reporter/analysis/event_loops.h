/* Finds the holds that span a thread's event loop with no waiter. Redis and Node keep one for
 * life, and all that they do would otherwise be a pin. */
#pragma once

#include "analysis/harm.h"
#include "analysis/pair_map.h"

struct pair_map *event_loops_find(const struct profile *profile, const struct harm *harm);
/* `held` is an entry of one of the thread's block events. */
bool event_loops_include(const struct pair_map *loops, const struct thread *thread,
                         const struct held *held);
