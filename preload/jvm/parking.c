#include "jvm/parking.h"

#include "jvm/contests.h"
#include "jvm/java_events.h"
#include "jvm/java_locks.h"
#include "jvm/requests.h"
#include "jvm/sightings.h"

static struct {
    void (*park)(JNIEnv *, jobject, jboolean, jlong);
    void (*unpark)(JNIEnv *, jobject, jthread);
    void (*sleep)(JNIEnv *, jclass, jlong);
} real;

/* By a hash of the id, how many threads are in a park whose waker is wanted. Waking an idle worker
 * is far more common, and then touches nothing else. */
static uint32_t listeners[1024];

static uint32_t *listeners_like(jlong java_id)
{
    return &listeners[(uint32_t)java_id % COUNT_OF(listeners)];
}

static bool wants_waker(enum call call)
{
    return call >= CALL_REENTRANT_LOCK && call <= CALL_PARK;
}

/* ---- The wrappers ---- */

static bool is_between_tasks(const struct java_thread *self)
{
    JNIEnv *jni = self->jni;
    return self->worker && JNI(GetIntField, self->worker, self->worker_state) == 0;
}

struct park {
    jthread current;
    jobject blocker;
};

static struct park begin_park(struct thread *thread, struct java_thread *self, unsigned flags,
                              struct caller caller)
{
    JNIEnv *jni = self->jni;
    struct log_activity activity = {.call = CALL_AWAIT_WORK, .flags = LOG_IDLE};
    struct park park = {0};
    if (!is_between_tasks(self)) {
        park.current = threads_current(self);
        park.blocker = JNI(GetObjectField, park.current, jvm.park_blocker);
        struct java_lock lock = java_locks_blocker(jni, thread, park.blocker);
        if (event_family(lock.call) == FAMILY_LOCK)
            activity = requests_describe(thread, self, park.current, park.blocker, lock);
        else if (lock.call != CALL_AWAIT_WORK)
            activity = (struct log_activity){
                .call = lock.call, .flags = self->queue ? LOG_BUSY : 0, .object = lock.key};
    }
    activity.flags |= flags;
    java_events_begin(thread, self, &activity, caller);
    bool is_mounted = self->is_carrier && threads_java_id(jni, park.current) != self->java_id;
    if (is_mounted && !sightings_of_own_pin(thread, self, park.current))
        java_events_cancel(thread, self);
    return park;
}

static HOT void JNICALL park(JNIEnv *jni, jobject unsafe, jboolean is_absolute, jlong time)
{
    struct java_thread *self;
    struct thread *thread = threads_enter(jni, &self);
    if (!thread) {
        real.park(jni, unsafe, is_absolute, time);
        return;
    }
    struct park park = begin_park(thread, self, is_absolute || time ? LOG_TIMED : 0, CALLER);
    thread_leave(thread);
    bool listens = wants_waker(self->activity.call);
    if (listens)
        FETCH_ADD(*listeners_like(self->java_id), 1);
    struct thread_lines lines = thread_lines_of(thread);
    real.park(jni, unsafe, is_absolute, time);
    __builtin_prefetch(self);
    __builtin_prefetch(&self->activity);
    thread_warm_up(lines);
    if (listens)
        FETCH_ADD(*listeners_like(self->java_id), -1);
    if (!thread_reenter(thread))
        return;
    struct log_activity ended = self->activity;
    bool timed_out = time && !is_absolute && self->waker.time_ns < self->asleep_ns &&
                     run_elapsed_ns(self->asleep_ns, run_now_ns()) >= (uint64_t)time;
    if (ended.call)
        java_events_end(thread, self, timed_out);
    if (event_family(ended.call) == FAMILY_LOCK && !timed_out && !JNI(ExceptionCheck))
        requests_note_woken(self, park.current, park.blocker, &ended);
    thread_finish(thread);
}

static void note_wake(struct thread *thread, const struct java_thread *self, jlong target,
                      const struct log_activity *activity)
{
    uint64_t now_ns = run_now_ns();
    struct java_stack stack = java_stacks_take(self->jni, thread, threads_current(self), NULL);
    threads_set_waker(target, activity->since_ns, (struct waker){now_ns, self->id, stack.id});
    /* A waiter that gives up, or a reader that gets in, wakes the next one too. */
    if (event_family(activity->call) == FAMILY_LOCK && !(stack.traits & STACK_ACQUIRES))
        contests_release(
            thread, activity->lock,
            (struct holder){self->id, 0, stack.id, stack.traits & STACK_READS ? LOG_HOLD_READ : 0},
            now_ns);
}

static HOT void JNICALL unpark(JNIEnv *jni, jobject unsafe, jthread target)
{
    struct java_thread *self;
    jlong java_id = target && OBSERVE(jvm.is_live) ? threads_java_id(jni, target) : 0;
    struct thread *thread =
        java_id && LOAD(*listeners_like(java_id)) ? threads_enter(jni, &self) : NULL;
    if (thread) {
        struct log_activity activity = threads_peek(java_id).activity;
        if (wants_waker(activity.call))
            note_wake(thread, self, java_id, &activity);
        thread_leave(thread);
    }
    real.unpark(jni, unsafe, target);
}

static void JNICALL sleep_for(JNIEnv *jni, jclass class, jlong time)
{
    struct java_thread *self;
    struct thread *thread = time > 0 ? threads_enter(jni, &self) : NULL;
    if (thread) {
        struct log_activity block = {.call = CALL_THREAD_SLEEP,
                                     .flags = LOG_TIMED | (self->queue ? LOG_BUSY : 0)};
        java_events_begin(thread, self, &block, CALLER);
        thread_leave(thread);
    }
    real.sleep(jni, class, time);
    if (thread && thread_reenter(thread)) {
        java_events_end(thread, self, false);
        thread_finish(thread);
    }
}

/* ---- Binding ---- */

bool parking_is_bound(void)
{
    return real.park && real.unpark && real.sleep;
}

void JNICALL parking_on_bind(jvmtiEnv *tools, JNIEnv *jni, jthread current, jmethodID method,
                             void *address, void **new_address)
{
    (void)tools, (void)current;
    static const struct {
        const char *name;
        void *wrapper;
        void **real;
    } wrapped[] = {
        {"jdk.internal.misc.Unsafe.park", park, (void **)&real.park},
        {"jdk.internal.misc.Unsafe.unpark", unpark, (void **)&real.unpark},
        {"java.lang.Thread.sleep", sleep_for, (void **)&real.sleep},
        {"java.lang.Thread.sleep0", sleep_for, (void **)&real.sleep},
        {"java.lang.Thread.sleepNanos0", sleep_for, (void **)&real.sleep},
    };
    char name[LOG_MAX_TEXT];
    if (!jni || OBSERVE(jvm.is_live) || java_stacks_name_method(jni, method, name))
        return;
    for (size_t i = 0; i < COUNT_OF(wrapped); i++) {
        if (strcmp(name, wrapped[i].name) == 0 && !*wrapped[i].real) {
            *wrapped[i].real = address;
            *new_address = wrapped[i].wrapper;
        }
    }
}
