/* A fork wipes the recorder's memory in the child, which then begins a recording of its own. But a
 * child that a signal handler forks may return into the very code of ours that the signal stopped.
 * Such a child keeps the memory, and is cut off from the log. Both are called outside the recorder.
 */
#pragma once

#include "record/thread.h"

struct fork {
    struct thread *self; /* to put back; NULL for an ordinary fork */
    uint64_t parent;     /* its place in the log, or 0 */
};

struct fork fork_begin(struct caller caller);
/* In the parent and in the child. */
void fork_end(struct fork fork, bool is_child);
