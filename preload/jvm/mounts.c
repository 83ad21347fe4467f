#include "jvm/mounts.h"

#include "jvm/budget.h"
#include "jvm/contests.h"
#include "jvm/java_events.h"
#include "jvm/requests.h"

enum { WANTED_BITS = 12 };

/* By a hash of its id, the lock that a virtual thread was found to own. JDK 21 stops the world for
 * the stack of one without a carrier, so it takes its own when it is back. */
static uint64_t wanted_locks[1 << WANTED_BITS];

/* By the same hash, the last to leave its carrier. One that is only starting holds nothing. */
static jlong last_to_leave[1 << WANTED_BITS];

static uint64_t *wanted_from(jlong java_id)
{
    return &wanted_locks[(uint32_t)java_id % COUNT_OF(wanted_locks)];
}

/* Whoever wakes a virtual thread does not call Unsafe.unpark, so the holder has to be noted now. */
static void note_holder(JNIEnv *jni, struct thread *thread, jobject blocker, uint64_t lock)
{
    bool is_reader;
    jthread owner = java_locks_owner(jni, blocker, &is_reader);
    if (!owner)
        return;
    struct holder holder = {threads_id_of(jni, owner), .flags = is_reader ? LOG_HOLD_READ : 0};
    if (holder.thread & LOG_VIRTUAL_THREAD)
        STORE(*wanted_from(threads_java_id(jni, owner)), lock);
    contests_see(thread, lock, holder, run_now_ns());
}

/* Returns false if the request was meant for another thread. */
static bool show_lock(struct thread *thread, JNIEnv *jni, jthread current, uint64_t lock)
{
    struct holder holder = contests_peek(lock).holder;
    if (holder.thread != threads_id_of(jni, current))
        return !holder.thread;
    holder.seen_at = java_stacks_take(jni, thread, current, NULL).id;
    contests_see(thread, lock, holder, run_now_ns());
    return true;
}

/* Since JDK 24 one can leave with monitors held, and the JVM does not tell who owns those. */
static void show_monitors(struct thread *thread, JNIEnv *jni, jthread current)
{
    static struct budget looks = {.one_part_in = 50};
    uint64_t now_ns = run_now_ns();
    if (!budget_allows(&looks, now_ns))
        return;
    struct java_holds holds;
    struct scope scope = scope_open(jni);
    struct java_stack stack = java_stacks_take(jni, thread, current, &holds);
    java_events_show_holds(thread, threads_id_of(jni, current), &holds, stack.id, now_ns);
    scope_close(jni, scope);
    budget_spend(&looks, now_ns);
}

void JNICALL mounts_on_unmount(jvmtiEnv *tools, JNIEnv *jni, jthread virtual_thread)
{
    (void)tools;
    struct java_thread *self;
    jlong java_id = threads_java_id(jni, virtual_thread);
    if (!jvm.monitors_pin)
        STORE(last_to_leave[java_id % COUNT_OF(last_to_leave)], java_id);
    jobject blocker = JNI(GetObjectField, virtual_thread, jvm.park_blocker);
    struct thread *thread = blocker ? threads_enter(NULL, &self) : NULL;
    if (!thread)
        return;
    struct java_lock lock = java_locks_blocker(jni, thread, blocker);
    if (event_family(lock.call) == FAMILY_LOCK && !threads_own_virtual(java_id)) {
        java_events_begin_virtual(jni, virtual_thread,
                                  requests_describe(thread, self, virtual_thread, blocker, lock),
                                  NULL);
        note_holder(jni, thread, blocker, lock.key);
    }
    thread_finish(thread);
}

static void end_wait(struct thread *thread, struct java_thread *self, struct java_thread *waiter,
                     jthread current)
{
    JNIEnv *jni = self->jni;
    struct log_activity wait = waiter->activity;
    jobject blocker = JNI(GetObjectField, current, jvm.park_blocker);
    bool is_reader;
    bool gave_up = wait.flags & LOG_TIMED && java_locks_owner(jni, blocker, &is_reader);
    java_events_end_virtual(thread, waiter, gave_up);
    if (!gave_up)
        requests_note_woken(self, current, blocker, &wait);
}

void JNICALL mounts_on_mount(jvmtiEnv *tools, JNIEnv *jni, jthread virtual_thread)
{
    (void)tools;
    jlong java_id = threads_java_id(jni, virtual_thread);
    struct java_thread *self, *waiter = threads_own_virtual(java_id);
    struct thread *thread = waiter || contests_exist() ? threads_enter(NULL, &self) : NULL;
    if (!thread)
        return;
    uint64_t wanted = LOAD(*wanted_from(java_id));
    if (wanted && show_lock(thread, jni, virtual_thread, wanted))
        STORE(*wanted_from(java_id), 0);
    /* A wait for a monitor ends with its own event. */
    if (waiter && waiter->activity.call != CALL_MONITOR_ENTER)
        end_wait(thread, self, waiter, virtual_thread);
    else if (!waiter && LOAD(last_to_leave[java_id % COUNT_OF(last_to_leave)]) == java_id)
        show_monitors(thread, jni, virtual_thread);
    thread_leave(thread);
}
