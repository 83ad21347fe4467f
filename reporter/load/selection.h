/* Applies the filters to a profile's events, and puts the events in order of time. */
#pragma once

#include "load/loader.h"

/* How long the profile's lists were before a run was read. */
struct event_counts {
    guint waits, holds, blocks;
};

/* Cuts the run's waits, holds and blocks to --from and --to. */
void selection_cut_run(const struct run_loader *run, struct event_counts before);

/* After the last run: marks the events that the other filters hide, and sorts every list. */
void selection_finish(struct profile *profile);
