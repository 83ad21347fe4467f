/* Reads what programs/worker.c did, and what a report says that it did. */
#pragma once

#include "support/support.h"

#define WORKER(...) ARGS(test_program("survival/worker"), __VA_ARGS__)
#define EVERY_BLOCK "LOCKPROF_MIN_BLOCK=0us"

long worker_progress(void);
long long worker_acquisitions(const json_t *report);
long long worker_pins(const json_t *report);

/* The log of the one run in `runs`. */
const char *log_in(const char *runs);
