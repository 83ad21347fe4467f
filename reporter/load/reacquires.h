/* A signalled thread must take its mutex again before it returns. If others keep the mutex for
 * LOCKPROF_MIN_BLOCK past the signal, the block ends at the signal and the rest is a wait. */
#pragma once

#include "profile/profile.h"

/* For one run, whose events start at these indexes. */
void reacquires_add_waits(struct profile *profile, guint first_hold, guint first_block);
