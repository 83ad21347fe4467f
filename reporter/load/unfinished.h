/* Turns what threads were still doing when their process ended, or was read, into events. */
#pragma once

#include "load/loader.h"

/* For the profile's threads from `first_thread` on, whose blocks start at `first_block`. */
void unfinished_add_events(struct run_loader *run, guint first_thread, guint first_block);
