/* A fork wipes the recorder's memory in the child, which then begins a recording of its own. But a
 * child that a signal handler forks may return into the very code of ours that the signal stopped.
 * Such a child keeps the memory, and is cut off from the log. Both are called outside the recorder.
 */
#pragma once

#include "record/thread.h"

/* NULL for an ordinary fork. Otherwise pass the result to fork_end, in parent and child. */
struct thread *fork_begin(struct caller caller);
void fork_end(struct thread *self, bool is_child);
