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
