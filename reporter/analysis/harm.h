/* How much waiting one holder of a lock was to blame for, between any two times. It is kept for
 * the locks that are held across a block, and counts hidden waits too: a filter on the holder's
 * thread must not make a pin look harmless. */
#pragma once

#include "profile/profile.h"

struct harm *harm_new(const struct profile *profile);
void harm_free(struct harm *harm);

/* Each holder was to blame for `blamed_ns` in this stretch, which follows the instance's others. */
void harm_add(struct harm *harm, lock_instance instance, uint64_t start_ns, uint64_t end_ns,
              uint64_t blamed_ns);
uint64_t harm_between(const struct harm *harm, lock_instance instance, uint64_t start_ns,
                      uint64_t end_ns);
