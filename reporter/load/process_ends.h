/* Works out whether each process of a run exited, was killed or still runs, and until when. */
#pragma once

#include "load/loader.h"

/* `processes` are those of `run->recording`, in the same order. Also ends the threads and the run.
 */
void process_ends_settle(struct run_loader *run, struct process **processes);
