/* With more busy threads than cores, a thread now and then loses its core while it holds a lock,
 * and the others pile up behind it. That is a want of cores, and no fault of the lock. */
#pragma once

#include "analysis/pair_map.h"
#include "profile/profile.h"

/* By lock and NULL, a uint64_t: the part of its waiting that a want of cores could explain. */
struct pair_map *preemption_excuses(const struct profile *profile);

/* For the locks whose holds are not seen, such as Rust's. */
typedef struct preemption Preemption;
struct preemption *preemption_new(const struct profile *profile);
void preemption_free(struct preemption *preemption);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Preemption, preemption_free)

/* Whether the block is on a lock, whose holder can only have been computing or without a core. */
bool preemption_explains_block(const struct preemption *preemption,
                               const struct block_event *block);
