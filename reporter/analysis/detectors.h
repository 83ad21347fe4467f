/* The detectors, each of which adds findings. A new one is a file, a line here and a row of the
 * table in analysis.c.
 *
 * A detector sees finished rows, and all threads and events, even those that the filters hide. It
 * need not mind the filters: a finding is dropped if they select none of its locks or threads. */
#pragma once

#include "profile/profile.h"

void detect_pins(struct profile *profile);
void detect_contention(struct profile *profile);
void detect_stalls(struct profile *profile);
void detect_deadlocks(struct profile *profile);
void detect_forked_locks(struct profile *profile);
void detect_starved_pools(struct profile *profile);
void detect_exhausted_pools(struct profile *profile);
void detect_abandoned_locks(struct profile *profile);
void detect_misuse(struct profile *profile);
void detect_lock_orders(struct profile *profile);
void detect_lock_starvation(struct profile *profile);
void detect_spinning(struct profile *profile);
void detect_blind_spots(struct profile *profile);
