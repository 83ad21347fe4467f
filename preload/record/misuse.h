/* Wrong uses of locks, each logged once for a stack. */
#pragma once

#include "record/locks.h"

struct misuse {
    enum log_misuse kind;
    struct lock lock;
    uint32_t other_thread, other_stack;
};

void misuse_report(struct thread *thread, struct misuse misuse, struct caller caller);

/* For a lock that looks taken as it is destroyed. Called outside the recorder. */
void misuse_check_destroy(struct lock_name name, bool was_destroyed, struct caller caller);
