#include "jvm/sightings.h"

#include "jvm/contests.h"
#include "jvm/java_events.h"
#include "jvm/java_locks.h"

static void write_sighting(struct thread *thread, uint32_t seen, const struct log_activity *call,
                           uint64_t queue, const struct held *holds, size_t count)
{
    uint8_t *at = log_begin(&thread->writer, LOG_SIGHTING);
    if (!at)
        return;
    at = log_put_all(log_put_time(&thread->writer, at, run_now_ns()),
                     LOG_FIELDS(seen, call->since_ns, call->call, call->flags, call->stack,
                                call->peer, call->lock, call->origin, queue, count));
    for (size_t i = 0; i < count; i++)
        at = held_put(at, &holds[i], holds[i].since_ns);
    log_commit(&thread->writer, at);
}

/* The extension that tells which virtual thread a carrier has; NULL before JDK 21. */
static jvmtiExtensionFunction find_extension(void)
{
    static jvmtiExtensionFunction found;
    jint count;
    jvmtiExtensionFunctionInfo *functions; /* once, and not freed */
    if (found || !JVMTI(GetExtensionFunctions, &count, &functions))
        return found;
    for (jint i = 0; i < count; i++) {
        if (strcmp(functions[i].id, "com.sun.hotspot.functions.GetVirtualThread") == 0)
            found = functions[i].func;
    }
    return found;
}

static jthread running_on(const struct java_thread *seen)
{
    jthread mounted = NULL;
    jvmtiExtensionFunction get_virtual_thread = seen->is_carrier ? find_extension() : NULL;
    if (get_virtual_thread)
        get_virtual_thread(jvm.tools, seen->object, &mounted);
    return mounted ? mounted : seen->object;
}

void sightings_of_call(JNIEnv *jni, struct thread *thread, const struct java_thread *seen,
                       struct log_activity activity)
{
    struct java_holds holds = {0};
    bool is_virtual = !seen->jni;
    bool is_idle = activity.flags & LOG_IDLE || activity.call == CALL_EPOLL_WAIT;
    if (!is_virtual || !jvm.monitors_pin) {
        struct java_stack stack =
            java_stacks_take(jni, thread, running_on(seen), is_idle ? NULL : &holds);
        if (event_family(activity.call) != FAMILY_LOCK)
            java_events_refine(thread, seen, &activity, stack);
    }
    activity.flags |= is_idle ? LOG_IDLE : seen->queue ? LOG_BUSY : 0;
    /* It does not have the monitor that it enters or waits on, whatever its frames say. */
    java_events_drop_hold(&holds, activity.lock);
    if (!threads_is_in(seen, activity.since_ns))
        return;
    if (!is_idle)
        threads_describe(jni, thread, seen);
    java_events_show_holds(thread, seen->id, &holds, activity.stack, activity.since_ns);
    write_sighting(thread, seen->id, &activity, 0, holds.held, holds.count);
}

void sightings_of_task(struct thread *thread, uint32_t waiter, uint64_t since_ns, uint64_t queue)
{
    write_sighting(thread, waiter, &(struct log_activity){.since_ns = since_ns}, queue, NULL, 0);
}

/* ---- Holders ---- */

static jthread monitor_owner(JNIEnv *jni, struct thread *thread, jthread waiter, uint64_t lock)
{
    jobject monitor;
    jvmtiMonitorUsage usage;
    if (!JVMTI(GetCurrentContendedMonitor, waiter, &monitor) || !monitor ||
        java_locks_monitor(jni, thread, monitor).key != lock ||
        !JVMTI(GetObjectMonitorUsage, monitor, &usage))
        return NULL;
    for (jint i = 0; i < usage.waiter_count; i++)
        JNI(DeleteLocalRef, usage.waiters[i]);
    for (jint i = 0; i < usage.notify_waiter_count; i++)
        JNI(DeleteLocalRef, usage.notify_waiters[i]);
    jvm_free((void *)usage.waiters);
    jvm_free((void *)usage.notify_waiters);
    return usage.owner;
}

static void sample_monitor(JNIEnv *jni, struct thread *thread, jthread waiter, uint64_t lock)
{
    jthread owner = monitor_owner(jni, thread, waiter, lock);
    if (!owner)
        return;
    /* It may have let go since, and then the monitor is not among its holds. */
    struct java_holds holds;
    struct java_stack stack = java_stacks_take(jni, thread, owner, &holds);
    java_events_show_holds(thread, threads_find(jni, owner).id, &holds, stack.id, run_now_ns());
}

/* Returns the call that the owner was in all the while, and so holds the lock for; or none. */
static struct java_peer sample_lock(JNIEnv *jni, struct thread *thread, jthread waiter,
                                    uint64_t lock)
{
    bool is_reader;
    jobject blocker = JNI(GetObjectField, waiter, jvm.park_blocker);
    jthread owner = java_locks_blocker(jni, thread, blocker).key == lock
                        ? java_locks_owner(jni, blocker, &is_reader)
                        : NULL;
    if (!owner)
        return (struct java_peer){0};
    struct java_peer before = threads_find(jni, owner);
    struct java_stack stack = java_stacks_take(jni, thread, owner, NULL);
    if (!JNI(IsSameObject, owner, java_locks_owner(jni, blocker, &is_reader)))
        return (struct java_peer){0};
    struct java_peer after = threads_find(jni, owner);
    contests_see(thread, lock, (struct holder){after.id, 0, stack.id, is_reader}, run_now_ns());
    bool stayed = before.id == after.id && before.activity.since_ns == after.activity.since_ns;
    return stayed ? after : (struct java_peer){0};
}

void sightings_of_holder(JNIEnv *jni, struct thread *thread, struct java_thread *waiter,
                         const struct log_activity *wait, bool may_pause, bool is_stuck)
{
    struct java_peer owner = {0};
    if (wait->call != CALL_MONITOR_ENTER)
        owner = sample_lock(jni, thread, running_on(waiter), wait->lock);
    else if (may_pause)
        sample_monitor(jni, thread, running_on(waiter), wait->lock);
    struct contest contest = contests_peek(wait->lock);
    uint64_t news = hash_add(hash_add(contest.since_ns, owner.activity.since_ns), wait->since_ns);
    if (!is_stuck || !contest.holder.thread || news == waiter->holder_news)
        return;
    waiter->holder_news = news;
    struct held held = {.lock = contest.lock,
                        .site = contest.holder.acquired_at,
                        .origin = contest.origin,
                        .flags = contest.holder.flags,
                        .since_ns = contest.since_ns};
    bool is_in_call = owner.activity.call && owner.id == contest.holder.thread;
    struct log_activity call = {.since_ns = is_in_call ? owner.activity.since_ns : 0,
                                .stack = contest.holder.seen_at};
    write_sighting(thread, contest.holder.thread, &call, 0, &held, 1);
}
