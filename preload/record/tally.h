/* A thread's histograms: what is too frequent to be an event. */
#pragma once

#include "record/thread.h"

enum { TALLY_FIRST_SIZE = 32 * sizeof(struct log_tally) };

void tally_start(struct thread *thread);
void tally_flush(struct thread *thread);

/* Adds `count` values of `duration_ns` each. */
void tally_add(struct thread *thread, enum log_tally_kind kind, uint32_t subject, uint32_t stack,
               uint64_t duration_ns, uint64_t count);
