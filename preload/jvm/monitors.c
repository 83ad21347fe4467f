#include "jvm/monitors.h"

#include "jvm/contests.h"
#include "jvm/java_events.h"
#include "jvm/java_locks.h"
#include "jvm/sightings.h"

static bool is_virtual(JNIEnv *jni, const struct java_thread *self, jthread current)
{
    return self->is_carrier && threads_java_id(jni, current) != self->java_id;
}

static bool keeps_carrier(struct java_stack stack)
{
    return jvm.monitors_pin || stack.traits & STACK_UNMOVABLE;
}

void JNICALL monitors_on_enter(jvmtiEnv *tools, JNIEnv *jni, jthread current, jobject monitor)
{
    (void)tools;
    struct java_thread *self;
    struct thread *thread = threads_enter(jni, &self);
    if (!thread)
        return;
    uint64_t now_ns = run_now_ns();
    struct scope scope = scope_open(jni);
    struct java_lock lock = java_locks_monitor(jni, thread, monitor);
    struct java_stack stack = java_stacks_take_at_entry(jni, thread, current);
    struct log_activity wait = {.call = CALL_MONITOR_ENTER,
                                .stack = stack.id,
                                .since_ns = now_ns,
                                .lock = lock.key,
                                .origin = lock.origin};
    bool on_carrier = is_virtual(jni, self, current);
    if (on_carrier && !keeps_carrier(stack)) {
        /* It may be back to try again. */
        if (!threads_own_virtual(threads_java_id(jni, current)))
            java_events_begin_virtual(jni, current, wait, monitor);
    } else {
        wait.flags = on_carrier ? LOG_CARRIER : 0;
        threads_set_monitor(jni, self, monitor);
        java_events_begin(thread, self, &wait, CALLER);
        if (on_carrier)
            sightings_of_own_pin(thread, self, current);
    }
    scope_close(jni, scope);
    thread_finish(thread);
}

void JNICALL monitors_on_entered(jvmtiEnv *tools, JNIEnv *jni, jthread current, jobject monitor)
{
    (void)tools, (void)monitor;
    struct java_thread *self, *waiter;
    struct thread *thread = threads_enter(NULL, &self);
    if (!thread)
        return;
    if (self->activity.call == CALL_MONITOR_ENTER)
        java_events_end(thread, self, false);
    else if ((waiter = threads_own_virtual(threads_java_id(jni, current))))
        java_events_end_virtual(thread, waiter, false);
    thread_leave(thread);
}

/* Thread.join waits on the other thread's monitor, but so may any code. */
static void note_join(JNIEnv *jni, struct thread *thread, struct java_thread *self, jthread current,
                      jobject monitor, struct log_activity *block)
{
    if (!JNI(IsInstanceOf, monitor, jvm.thread_class))
        return;
    struct java_stack stack = java_stacks_take(jni, thread, current, NULL);
    block->stack = stack.id;
    if (stack.traits & STACK_IN_JOIN) {
        block->call = CALL_THREAD_JOIN;
        self->joined = threads_java_id(jni, monitor);
        block->object = threads_peek(self->joined).handle;
    }
}

static void begin_wait(struct thread *thread, struct java_thread *self, jthread current,
                       jobject monitor, unsigned flags, struct caller caller)
{
    JNIEnv *jni = self->jni;
    if (is_virtual(jni, self, current)) {
        if (!jvm.monitors_pin && !keeps_carrier(java_stacks_take(jni, thread, current, NULL)))
            return;
        flags |= LOG_CARRIER;
    }
    struct java_lock lock = java_locks_monitor(jni, thread, monitor);
    struct log_activity block = {.call = CALL_OBJECT_WAIT,
                                 .flags = flags | (self->queue ? LOG_BUSY : 0),
                                 .object = lock.key,
                                 .lock = lock.key,
                                 .origin = lock.origin};
    note_join(jni, thread, self, current, monitor, &block);
    if (contests_exist() && contests_peek(lock.key).waiters) {
        block.stack = java_stacks_take(jni, thread, current, NULL).id;
        contests_release(thread, lock.key, (struct holder){self->id, 0, block.stack, 0},
                         run_now_ns());
    }
    java_events_begin(thread, self, &block, caller);
    if (flags & LOG_CARRIER)
        sightings_of_own_pin(thread, self, current);
}

/* The JVM reports a call that is about to throw, too, but not its end. */
static bool will_wait(JNIEnv *jni, jobject monitor, jlong timeout_ms)
{
    bool holds = JNI(CallStaticBooleanMethod, jvm.thread_class, jvm.holds_lock, monitor);
    if (JNI(ExceptionCheck))
        JNI(ExceptionClear);
    return holds && timeout_ms >= 0;
}

void JNICALL monitors_on_wait(jvmtiEnv *tools, JNIEnv *jni, jthread current, jobject monitor,
                              jlong timeout_ms)
{
    (void)tools;
    struct java_thread *self;
    struct thread *thread = threads_enter(jni, &self);
    if (!thread)
        return;
    struct scope scope = scope_open(jni);
    if (will_wait(jni, monitor, timeout_ms))
        begin_wait(thread, self, current, monitor, timeout_ms ? LOG_TIMED : 0, CALLER);
    scope_close(jni, scope);
    thread_leave(thread);
}

void JNICALL monitors_on_waited(jvmtiEnv *tools, JNIEnv *jni, jthread current, jobject monitor,
                                jboolean timed_out)
{
    (void)tools, (void)jni, (void)current, (void)monitor;
    struct java_thread *self;
    struct thread *thread = threads_enter(NULL, &self);
    if (!thread)
        return;
    if (self->activity.call == CALL_OBJECT_WAIT || self->activity.call == CALL_THREAD_JOIN)
        java_events_end(thread, self, timed_out);
    thread_finish(thread);
}
