#include "jvm/java_events.h"

#include <errno.h>

#include "jvm/budget.h"
#include "jvm/contests.h"
#include "record/activity.h"
#include "record/descriptor.h"
#include "record/tally.h"

/* An idle call that is over this soon, in the same place as the last, has the same stack. */
enum { SAME_IDLE_STACK_NS = 50 * 1000 * 1000 };
/* After a shorter wait, listing the monitors would add too much to the hold that follows it. */
enum { WORTH_A_LOOK_NS = 5 * 1000 * 1000 };

static struct budget short_block_stacks = {.one_part_in = 400};

static bool is_wait(const struct log_activity *activity)
{
    return event_family(activity->call) == FAMILY_LOCK;
}

/* ---- Blocks ---- */

void java_events_refine(struct thread *thread, const struct java_thread *sleeper,
                        struct log_activity *activity, struct java_stack stack)
{
    activity->stack = stack.id;
    activity->flags |= (stack.traits & STACK_PINNED ? LOG_CARRIER : 0) |
                       (stack.traits & STACK_HOUSEKEEPS ? LOG_IDLE : 0);
    if (activity->call != CALL_PARK)
        return;
    if (stack.traits & STACK_IN_SLEEP) {
        activity->call = CALL_THREAD_SLEEP;
    } else if (stack.traits & STACK_IN_SOCKET && sleeper->refused.call) {
        activity->call = sleeper->refused.call;
        activity->peer = sleeper->refused.call == CALL_CONNECT
                             ? sleeper->refused.peer
                             : descriptor_check(thread, sleeper->refused.fd).peer;
    }
}

void java_events_show_holds(struct thread *thread, uint32_t holder, const struct java_holds *holds,
                            uint32_t stack, uint64_t since_ns)
{
    for (const struct held *held = holds->held; held < holds->held + holds->count; held++)
        contests_see(thread, held->lock, (struct holder){holder, held->site, stack, 0}, since_ns);
}

void java_events_drop_hold(struct java_holds *holds, uint64_t lock)
{
    size_t kept = 0;
    for (size_t i = 0; i < holds->count; i++) {
        if (holds->held[i].lock != lock)
            holds->held[kept++] = holds->held[i];
    }
    holds->count = kept;
}

static void write_block(struct thread *thread, const struct java_thread *self,
                        const struct log_activity *block, uint64_t end_ns, struct java_holds *holds)
{
    java_events_show_holds(thread, self->id, holds, block->stack, block->since_ns);
    /* The waker of a pinned socket call is the JDK's poller, which says nothing. */
    bool has_waker = self->waker.time_ns >= block->since_ns && !block->peer;
    if (!is_wait(block) || block->flags & LOG_CARRIER)
        event_block_under(thread, block, end_ns, has_waker ? &self->waker : &(struct waker){0},
                          holds->held, holds->count);
}

/* Returns whether it held no monitor. */
static bool log_long_block(struct thread *thread, struct java_thread *self,
                           struct log_activity *block, uint64_t end_ns)
{
    /* A carrier has looked at itself beforehand. */
    if (block->flags & LOG_CARRIER) {
        write_block(thread, self, block, end_ns, self->pinning);
        return false;
    }
    JNIEnv *jni = self->jni;
    struct java_holds holds;
    holds.count = 0;
    struct scope scope = scope_open(jni);
    struct java_stack stack = java_stacks_take(jni, thread, threads_current(self),
                                               block->flags & LOG_IDLE ? NULL : &holds);
    scope_close(jni, scope);
    if (!is_wait(block))
        java_events_refine(thread, self, block, stack);
    java_events_drop_hold(&holds, block->lock);
    write_block(thread, self, block, end_ns, &holds);
    return holds.count == 0;
}

static void tally_short_block(struct thread *thread, struct java_thread *self,
                              struct log_activity *block, uint64_t end_ns)
{
    if (!block->stack && budget_allows(&short_block_stacks, end_ns)) {
        JNIEnv *jni = self->jni;
        struct scope scope = scope_open(jni);
        java_events_refine(thread, self, block,
                           java_stacks_take(jni, thread, threads_current(self), NULL));
        scope_close(jni, scope);
        budget_spend(&short_block_stacks, end_ns);
    }
    event_block(thread, block, end_ns, &(struct waker){0});
}

static struct idle_place *idle_like(struct java_thread *self, const struct log_activity *block)
{
    return &self->idle[block->flags & LOG_TIMED ? 1 : 0];
}

static OUT_OF_LINE void log_with_new_stack(struct thread *thread, struct java_thread *self,
                                           struct log_activity *block, uint64_t end_ns,
                                           uintptr_t place)
{
    int host_errno = errno;
    if (!event_is_long(run_elapsed_ns(block->since_ns, end_ns)))
        tally_short_block(thread, self, block, end_ns);
    else if (log_long_block(thread, self, block, end_ns) && place && block->stack)
        *idle_like(self, block) = (struct idle_place){place, block->stack};
    errno = host_errno;
}

HOT void java_events_block(struct thread *thread, struct java_thread *self,
                           struct log_activity *block, uint64_t end_ns, uintptr_t place)
{
    const struct idle_place *idle = idle_like(self, block);
    if (place && place == idle->place &&
        run_elapsed_ns(block->since_ns, end_ns) < SAME_IDLE_STACK_NS) {
        block->stack = idle->stack;
        event_block(thread, block, end_ns, &(struct waker){0});
    } else {
        log_with_new_stack(thread, self, block, end_ns, place);
    }
}

/* ---- Waits ---- */

static void end_wait(struct thread *thread, uint32_t waiter, const struct log_activity *wait,
                     uint64_t end_ns)
{
    struct holder entrant = {waiter, wait->stack, 0, wait->flags & LOG_READ ? LOG_HOLD_READ : 0};
    contests_leave(thread, wait->lock, wait->flags & LOG_GAVE_UP ? (struct holder){0} : entrant,
                   end_ns);
    uint64_t duration_ns = run_elapsed_ns(wait->since_ns, end_ns);
    if (!log_write_timed(&thread->writer, LOG_JAVA_WAIT, wait->since_ns,
                         LOG_FIELDS(duration_ns, wait->lock, wait->origin, wait->call, wait->flags,
                                    wait->stack, waiter)))
        tally_add(thread, LOG_TALLY_DROPPED_WAIT, wait->origin, wait->stack, duration_ns, 1);
}

void java_events_begin_virtual(JNIEnv *jni, jthread object, struct log_activity wait,
                               jobject monitor)
{
    struct java_thread *waiter = threads_add_virtual(jni, object, wait);
    if (!waiter)
        return;
    threads_set_monitor(jni, waiter, monitor);
    contests_join(wait.lock, wait.origin, run_now_ns());
}

void java_events_end_virtual(struct thread *thread, struct java_thread *waiter, bool gave_up)
{
    struct log_activity wait = waiter->activity;
    uint32_t id = waiter->id;
    wait.flags |= gave_up ? LOG_GAVE_UP : 0;
    threads_end(waiter);
    end_wait(thread, id, &wait, run_now_ns());
}

/* ---- Both ---- */

void java_events_cancel(struct thread *thread, struct java_thread *self)
{
    if (is_wait(&self->activity))
        contests_leave(thread, self->activity.lock, (struct holder){0}, run_now_ns());
    self->activity.call = CALL_NONE;
    activity_hide(thread);
}

HOT void java_events_begin(struct thread *thread, struct java_thread *self,
                           const struct log_activity *activity, struct caller caller)
{
    /* In case the JVM did not report the end of the last. */
    java_events_cancel(thread, self);
    self->asleep_ns = run_now_ns();
    self->activity = *activity;
    self->activity.since_ns = activity->since_ns ? activity->since_ns : self->asleep_ns;
    if (is_wait(activity))
        contests_join(activity->lock, activity->origin, self->asleep_ns);
    activity_show(thread, &self->activity, caller);
}

HOT void java_events_end(struct thread *thread, struct java_thread *self, bool gave_up)
{
    uint64_t end_ns = run_now_ns();
    struct log_activity activity = self->activity;
    self->activity.call = CALL_NONE;
    activity_hide(thread);
    activity.flags |= gave_up ? LOG_GAVE_UP : 0;
    if (!is_wait(&activity)) {
        uintptr_t place = activity.flags & LOG_IDLE ? activity.flags & ~LOG_GAVE_UP : 0;
        java_events_block(thread, self, &activity, end_ns, place);
        return;
    }
    end_wait(thread, self->id, &activity, end_ns);
    /* A wait is also a pin of its carrier, and keeps others waiting for the monitors it holds. */
    activity.since_ns = self->asleep_ns;
    if (event_is_long(run_elapsed_ns(activity.since_ns, end_ns)) &&
        (activity.flags & LOG_CARRIER ||
         (end_ns - activity.since_ns >= WORTH_A_LOOK_NS && contests_exist())))
        log_long_block(thread, self, &activity, end_ns);
}
