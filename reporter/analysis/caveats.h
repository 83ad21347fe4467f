/* Sentences on what weakens a verdict or a comparison. Each belongs to the later profile. */
#pragma once

#include "profile/profile.h"

#define CAVEAT_STRIPPED                                                                           \
    "Some pins are in stripped code, which has only offsets. A rebuild moves those, and the pin " \
    "then counts as new. Profile a build with symbols, or give --debug-dir."

/* Whether they look at different locks, threads or times. */
bool caveats_filters_differ(const struct profile *before, const struct profile *after);

/* Each adds to `notes`. The names are in lower case: "the baseline". */
void caveats_of_run(GPtrArray *notes, struct profile *profile);
void caveats_of_pair(GPtrArray *notes, const struct profile *before, struct profile *after,
                     const char *before_name, const char *after_name);
