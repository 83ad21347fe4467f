#include "record/fork.h"

#include "host/memory.h"
#include "stack/rules.h"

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

struct fork fork_begin(struct caller caller)
{
    struct fork fork = {.parent = space.process_offset};
    if (!fork.parent || !interrupts_shim(caller) || !run_can_detach())
        return fork;
    fork.self = thread_self;
    /* The child's fork handlers run while the log is still its parent's. */
    thread_self = &thread_busy;
    memory_keep_on_fork();
    return fork;
}

void fork_end(struct fork fork, bool is_child)
{
    /* Another thread's fork can have come while the memory was being kept. */
    if (is_child && fork.parent && space.process_offset == fork.parent) {
        run_detach();
        rules_after_fork();
        memory_wipe_on_fork(true);
    } else if (fork.self && !is_child) {
        space_flag(LOG_PROCESS_LOST_CHILD);
        memory_wipe_on_fork(false);
    }
    if (fork.self)
        thread_self = fork.self;
}
