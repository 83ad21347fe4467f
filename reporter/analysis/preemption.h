/* With more busy threads than cores, a thread now and then loses its core while it holds a lock,
 * and the others pile up behind it. That is a want of cores, and no fault of the lock. */
#pragma once

#include "analysis/pair_map.h"
#include "profile/profile.h"

/* By lock and NULL, a uint64_t: the part of its waiting that a want of cores could explain. */
struct pair_map *preemption_excuses(const struct profile *profile);
