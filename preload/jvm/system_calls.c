#include "jvm/system_calls.h"

#include <errno.h>

#include "jvm/java_events.h"

void system_calls_note_refusal(const struct block *block)
{
    struct java_thread *self = threads_own;
    if (self && self->is_carrier) {
        self->refused.call = block->activity.call;
        self->refused.fd = block->fd;
        self->refused.peer = block->activity.peer;
    }
}

HOT void system_calls_end(struct block *block, uint64_t end_ns, bool counts)
{
    struct java_thread *self = threads_own;
    if (!self || !OBSERVE(jvm.is_live))
        return;
    struct log_activity *activity = &block->activity;
    if (activity->flags & LOG_GAVE_UP && activity->call == CALL_CONNECT && errno == EINPROGRESS) {
        system_calls_note_refusal(block);
        return;
    }
    if (!counts)
        return;
    /* A selector holds only its own monitors. In a task, to select is still to wait for work. */
    bool selects = activity->call == CALL_EPOLL_WAIT;
    activity->flags |= selects ? LOG_IDLE : self->queue ? LOG_BUSY : 0;
    java_events_block(
        block->thread, self, activity, end_ns,
        selects || activity->call == CALL_ACCEPT ? (uintptr_t)block->caller.return_slot : 0);
}
