/* What gives a lock its name: its place in a module, the stack that made it, or its file. */
#pragma once

#include "record/locks.h"

struct origin {
    uint32_t id; /* 0 if the log has no room for it */
    bool is_global;
};

struct origin origin_of(struct thread *thread, struct lock_name name, struct caller caller,
                        bool initialised);

uint32_t origin_of_file(struct thread *thread, uint32_t path, struct caller caller);
