/* Completes a profile that was loaded from logs. */
#pragma once

#include "profile/profile.h"

/* Works out waits, blame, pins, blocks and idleness; sorts the rows; runs each detector; then drops
 * the events, locks and findings that the filters hide. */
void analysis_run(struct profile *profile);
