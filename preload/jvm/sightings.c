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
                                call->object, call->peer, call->lock, call->origin, queue, count));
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

/* `holds` may be NULL. */
static void look(JNIEnv *jni, struct thread *thread, const struct java_thread *seen, jthread object,
                 struct log_activity *activity, struct java_holds *holds)
{
    struct java_stack stack = java_stacks_take(jni, thread, object, holds);
    if (event_family(activity->call) != FAMILY_LOCK)
        java_events_refine(thread, seen, activity, stack);
    /* It does not have the monitor that it enters or waits on, whatever its frames say. */
    if (holds)
        java_events_drop_hold(holds, activity->lock);
}

static void write_call(struct thread *thread, const struct java_thread *seen,
                       const struct log_activity *activity, const struct java_holds *holds)
{
    java_events_show_holds(thread, seen->id, holds, activity->stack, activity->since_ns);
    write_sighting(thread, seen->id, activity, 0, holds->held, holds->count);
}

void sightings_of_call(JNIEnv *jni, struct thread *thread, const struct java_thread *seen,
                       struct log_activity activity)
{
    struct java_holds holds = {0};
    bool is_idle = activity.flags & LOG_IDLE || activity.call == CALL_EPOLL_WAIT;
    /* Where monitors pin, a virtual thread with no carrier has none. */
    if (seen->jni || !jvm.monitors_pin) {
        jthread object = running_on(seen);
        look(jni, thread, seen, object, &activity,
             !is_idle && java_stacks_can_list_holds(jni, object) ? &holds : NULL);
    }
    activity.flags |= is_idle ? LOG_IDLE : seen->queue ? LOG_BUSY : 0;
    /* The other thread may not have started when the call began. */
    if (activity.call == CALL_THREAD_JOIN)
        activity.object = threads_peek(seen->joined).handle;
    if (!threads_is_in(seen, activity.since_ns))
        return;
    if (!is_idle)
        threads_describe(jni, thread, seen);
    write_call(thread, seen, &activity, &holds);
}

bool sightings_of_own_pin(struct thread *thread, struct java_thread *self, jthread virtual_thread)
{
    struct scope scope = scope_open(self->jni);
    look(self->jni, thread, self, virtual_thread, &self->activity, self->pinning);
    scope_close(self->jni, scope);
    if (self->activity.flags & LOG_CARRIER)
        write_call(thread, self, &self->activity, self->pinning);
    return self->activity.flags & LOG_CARRIER;
}

void sightings_of_time(struct thread *thread)
{
    write_sighting(thread, 0, &(struct log_activity){0}, 0, NULL, 0);
}

void sightings_of_task(struct thread *thread, uint32_t waiter, uint64_t since_ns, uint64_t queue)
{
    write_sighting(thread, waiter, &(struct log_activity){.since_ns = since_ns}, queue, NULL, 0);
}

/* ---- Holders ---- */

static jthread monitor_owner(JNIEnv *jni, struct thread *thread, jobject monitor, uint64_t lock)
{
    jvmtiMonitorUsage usage;
    if (!monitor || java_locks_monitor(jni, thread, monitor).key != lock ||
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

/* A thread that is in a call has had its locks since that began. */
static uint64_t held_since_ns(struct java_peer holder)
{
    return holder.activity.call ? holder.activity.since_ns : run_now_ns();
}

static void sample_monitor(JNIEnv *jni, struct thread *thread, jobject monitor, uint64_t lock)
{
    jthread owner = monitor_owner(jni, thread, monitor, lock);
    if (!owner)
        return;
    if (!java_stacks_can_list_holds(jni, owner)) {
        struct java_peer carrier = threads_find(jni, owner);
        /* One that is in a call has listed its monitors itself. */
        if (!(carrier.id & LOG_VIRTUAL_THREAD) && !carrier.activity.call)
            contests_see(
                thread, lock,
                (struct holder){carrier.id, 0, java_stacks_take(jni, thread, owner, NULL).id, 0},
                run_now_ns());
        return;
    }
    /* It may have let go since, and then the monitor is not among its holds. */
    struct java_holds holds;
    struct java_stack stack = java_stacks_take(jni, thread, owner, &holds);
    struct java_peer holder = threads_find(jni, owner);
    java_events_show_holds(thread, holder.id, &holds, stack.id, held_since_ns(holder));
}

/* Returns the call that the owner was in all the while, and so holds the lock for; or none. */
static struct java_peer sample_lock(JNIEnv *jni, struct thread *thread, jthread waiter,
                                    uint64_t lock, bool may_pause)
{
    bool is_reader;
    jobject blocker = JNI(GetObjectField, waiter, jvm.park_blocker);
    jthread owner = java_locks_blocker(jni, thread, blocker).key == lock
                        ? java_locks_owner(jni, blocker, &is_reader)
                        : NULL;
    if (!owner)
        return (struct java_peer){0};
    struct java_peer before = threads_find(jni, owner);
    struct java_stack stack = java_stacks_take(jni, thread, may_pause ? owner : NULL, NULL);
    if (!JNI(IsSameObject, owner, java_locks_owner(jni, blocker, &is_reader)))
        return (struct java_peer){0};
    struct java_peer after = threads_find(jni, owner);
    contests_see(thread, lock,
                 (struct holder){after.id, 0, stack.id, is_reader ? LOG_HOLD_READ : 0},
                 held_since_ns(after));
    bool stayed = before.id == after.id && before.activity.since_ns == after.activity.since_ns;
    return stayed ? after : (struct java_peer){0};
}

void sightings_of_holder(JNIEnv *jni, struct thread *thread, struct java_thread *waiter,
                         const struct log_activity *wait, bool may_pause, bool is_stuck)
{
    struct java_peer owner = {0};
    if (wait->call != CALL_MONITOR_ENTER)
        owner = sample_lock(jni, thread, running_on(waiter), wait->lock, may_pause);
    else if (may_pause)
        sample_monitor(jni, thread, threads_monitor(jni, waiter), wait->lock);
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
