#include "record/misuse.h"

#include "log/intern.h"
#include "record/held.h"

void misuse_report(struct thread *thread, struct misuse misuse, struct caller caller)
{
    uint32_t stack = thread_stack(thread, caller);
    uint64_t hash = hash_add(hash_add(hash_add(0, INTERN_MISUSE), misuse.kind), stack);
    if (misuse.lock.origin && !intern_find(hash) &&
        log_write_timed(&thread->writer, LOG_MISUSE, run_now_ns(),
                        LOG_FIELDS(misuse.kind, misuse.lock.key, misuse.lock.origin, stack,
                                   misuse.other_thread, misuse.other_stack)))
        intern_add(hash, 1);
}

/* Only a hold that was seen counts: a forked child may well destroy what its parent held. */
void misuse_check_destroy(struct lock_name name, bool was_destroyed, struct caller caller)
{
    struct thread *thread = thread_enter_for(caller);
    if (!thread)
        return;
    struct misuse misuse = {.kind = LOG_DESTROY_HELD, .lock = locks_find(name)};
    struct held hold, *own = held_find(thread, misuse.lock.key);
    if (own) {
        hold = *own;
        misuse.other_thread = thread->slot->thread;
        if (was_destroyed)
            held_remove(thread, own);
    } else {
        misuse.other_thread = held_find_elsewhere(thread, misuse.lock.key, was_destroyed, &hold);
    }
    if (misuse.other_thread) {
        misuse.other_stack = held_stack(thread, &hold);
        misuse_report(thread, misuse, caller);
    }
    thread_leave(thread);
}
