/* One process's counters, tallies and traced holds, added to the rows that they belong to. */
#pragma once

#include "load/loader.h"

struct totals *totals_new(struct process_loader *loader);
/* Adds them to the rows, with the sampled holds scaled up to those that were not timed; frees. */
void totals_finish(struct totals *totals);

/* These count for `loader->thread`. */
void totals_add_count(struct process_loader *loader, const struct record *record);
void totals_add_tally(struct process_loader *loader, const struct record *record);
void totals_add_traced_hold(struct process_loader *loader, const struct record *record);

/* An acquisition whose hold has not ended, so that no sample stands for it. */
void totals_add_open_hold(struct totals *totals, struct lock *lock);
