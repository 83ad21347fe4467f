#include "record/fork.h"

#include <sys/single_threaded.h>

#include "host/memory.h"

static bool interrupts_shim(struct caller caller)
{
    if (thread_self == &thread_busy)
        return true;
    struct thread *thread = thread_enter_known();
    if (!thread)
        return false;
    struct walk *walk = &thread->stacks.walk;
    walk_stack(walk, &thread->stacks.bounds, caller, LOG_MAX_FRAMES);
    /* After the real call of a block or a wait, a hook sees for itself that it is in a child. */
    bool interrupts = walk->signal_stopped == WALK_SHIM ||
                      (walk->signal_stopped == WALK_SHIMS_CALLEE && !thread->activity_frame);
    thread_leave(thread);
    return interrupts;
}

struct thread *fork_begin(struct caller caller)
{
    /* Keeping the memory would change other threads' forks too. And with threads, POSIX gives a
     * child little to return to. */
    if (!__libc_single_threaded || !space.process || !interrupts_shim(caller) || !run_can_detach())
        return NULL;
    struct thread *self = thread_self;
    /* The child's fork handlers run while the log is still its parent's. */
    thread_self = &thread_busy;
    memory_set_wiping(false);
    return self;
}

void fork_end(struct thread *self, bool is_child)
{
    if (is_child)
        run_detach();
    else
        space_flag(LOG_PROCESS_LOST_CHILD);
    memory_set_wiping(true);
    thread_self = self;
}
