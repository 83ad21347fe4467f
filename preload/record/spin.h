/* Failed tries and yields in a row. Any block, wait or successful try ends the row. */
#pragma once

#include "record/locks.h"

/* These two are called outside the recorder. */
void spin_count_try(struct lock_name name, enum call call, struct caller caller);
void spin_count_yield(struct caller caller);

INLINE void spin_end(struct thread *thread)
{
    thread->failed_tries = 0;
}

void spin_flush(struct thread *thread);
