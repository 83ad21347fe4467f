#include "record/activity.h"

#include "host/sys.h"
#include "record/event.h"
#include "record/release.h"
#include "record/waiters.h"
#include "record/wake.h"

void activity_drop(struct thread *thread)
{
    activity_hide(thread);
    if (thread->waiting_on)
        waiters_leave(thread->waiting_on);
    thread->waiting_on = NULL;
    wake_stop_sleeping(thread, 0, true);
}

bool activity_drop_if_left(struct thread *thread)
{
    if (sys_signal_stack_has(arch_sp()) && !sys_signal_stack_has((uintptr_t)thread->activity_frame))
        return false;
    activity_drop(thread);
    return true;
}

void activity_abandon(struct thread *thread)
{
    if (!thread->activity_frame)
        return;
    struct log_activity activity = thread->slot->activity;
    activity.flags |= LOG_GAVE_UP;
    activity_drop(thread);
    if (event_family(activity.call) == FAMILY_LOCK)
        event_wait(thread, &activity, run_now_ns());
    else
        event_block(thread, &activity, run_now_ns(), &(struct waker){0});
    /* A cancelled condition wait has its mutex back. */
    struct held *held = activity.lock ? held_find(thread, activity.lock) : NULL;
    if (held && held->flags & LOG_HOLD_SUSPENDED)
        release_resume(held, run_now_ns());
}
