/* The call that a thread is in, shown in its slot. Cancellation and longjmp leave a call without
 * returning, so whatever it must give back is kept in the thread, not on the stack. */
#pragma once

#include "record/thread.h"

/* Forgets the call. */
void activity_drop(struct thread *thread);
/* The same, for a call that was left just now: it is logged as having given up. */
void activity_abandon(struct thread *thread);

/* For a caller above the call's frame: either the call was left unseen, and is dropped, or this is
 * a handler whose stack lies higher. Returns whether it was left. */
bool activity_drop_if_left(struct thread *thread);

/* False inside another hooked call, as in a signal handler or a callback. */
INLINE bool activity_may_begin(struct thread *thread, struct caller caller)
{
    if (LIKELY(!thread->activity_frame))
        return true;
    return caller.return_slot >= thread->activity_frame && activity_drop_if_left(thread);
}

INLINE void activity_show(struct thread *thread, const struct log_activity *activity,
                          struct caller caller)
{
    /* Field by field: a wide load of what was just stored in parts would stall. */
    struct log_activity *shown = &thread->slot->activity;
    STORE(shown->flags, activity->flags);
    STORE(shown->stack, activity->stack);
    STORE(shown->since_ns, activity->since_ns);
    STORE(shown->object, activity->object);
    STORE(shown->lock, activity->lock);
    STORE(shown->origin, activity->origin);
    STORE(shown->peer, activity->peer);
    STORE(shown->owner_tid, activity->owner_tid);
    thread->activity_frame = caller.return_slot;
    thread->failed_tries = 0;
    PUBLISH(thread->slot->activity.call, activity->call);
}

INLINE bool activity_is(const struct thread *thread, struct caller caller)
{
    return thread->activity_frame == caller.return_slot;
}

INLINE void activity_hide(struct thread *thread)
{
    STORE(thread->slot->activity.call, CALL_NONE);
    thread->activity_frame = NULL;
    IN_ORDER();
}
