/* Which pin of an earlier profile is each pin of a later one?
 *
 * Mostly the one with the same id. But an id changes when a caller or the lock is renamed, when a
 * tail call drops a frame, or when a block under two locks is charged to the other one. */
#pragma once

#include "profile/profile.h"

/* Maps each pin of `after` that has a counterpart to that pin of `before`. Several can share one.
 */
GHashTable *counterparts_of_pins(struct profile *before, struct profile *after);
/* The same for locks, by id and then by name. No two share one. */
GHashTable *counterparts_of_locks(struct profile *before, struct profile *after);

/* What a call site has in common in any two profiles: its call and its chain of functions. */
const char *counterparts_site(struct profile *profile, enum call call, const struct stack *stack);

/* The set of the profile's lock names. */
GHashTable *counterparts_lock_names(const struct profile *profile);
