#include "jvm/watchdog.h"

#include <pthread.h>

#include "host/real.h"
#include "jvm/awaited_tasks.h"
#include "jvm/budget.h"
#include "jvm/contests.h"
#include "jvm/sightings.h"

enum {
    MS = 1000 * 1000,
    CONTENDED_TICK_NS = 10 * MS,
    QUIET_TICK_NS = 40 * MS,
    STUCK_NS = 250 * MS, /* also the time between two looks for such threads */
    LONGEST_PASS_NS = 100 * MS,
};

struct pass {
    JNIEnv *jni;
    struct thread *thread;
    uint64_t now_ns;
    uint64_t stuck_ns; /* calls that began before this get a sighting; 0 for none */
    bool saw_busy_thread;
};

static pthread_mutex_t pass_mutex = PTHREAD_MUTEX_INITIALIZER;
/* Asking for a monitor's owner stops every thread. Most other samples stop only the holder. */
static struct budget pauses = {.one_part_in = 200}, samples = {.one_part_in = 100};

static void look_at_holder(struct pass *pass, struct java_thread *waiter,
                           const struct log_activity *wait)
{
    struct budget *budget = wait->call == CALL_MONITOR_ENTER ? &pauses : &samples;
    uint64_t start_ns = run_now_ns();
    bool is_stuck = wait->since_ns < pass->stuck_ns, is_allowed = budget_allows(budget, start_ns);
    /* A long wait is sampled only with the looks for stuck threads. */
    bool is_due = pass->now_ns - wait->since_ns < 4 * (uint64_t)STUCK_NS;
    if (!(is_stuck || (is_allowed && is_due)) || !contests_claim_sample(wait->lock, pass->now_ns))
        return;
    struct scope scope = scope_open(pass->jni);
    sightings_of_holder(pass->jni, pass->thread, waiter, wait, is_allowed, is_stuck);
    scope_close(pass->jni, scope);
    budget_spend(budget, start_ns);
}

static void look_at_call(struct pass *pass, struct java_thread *seen, struct log_activity activity)
{
    /* What does not fit in this pass is left for the next. */
    if (activity.since_ns >= pass->stuck_ns || seen->sighted_ns == activity.since_ns ||
        run_elapsed_ns(pass->now_ns, run_now_ns()) > LONGEST_PASS_NS)
        return;
    seen->sighted_ns = activity.since_ns;
    pass->saw_busy_thread |= !(activity.flags & LOG_IDLE);
    struct scope scope = scope_open(pass->jni);
    sightings_of_call(pass->jni, pass->thread, seen, activity);
    scope_close(pass->jni, scope);
}

static void make_pass(struct pass pass)
{
    struct java_thread *first = threads_sweep(pass.jni);
    /* Platform threads first: there can be a million of the others. */
    for (int round = 0; round < 2 && pass.stuck_ns; round++) {
        for (struct java_thread *each = first; each; each = each->next) {
            struct log_activity activity = threads_activity(each);
            if (activity.call && round == (each->jni ? 0 : 1))
                look_at_call(&pass, each, activity);
        }
    }
    for (struct java_thread *each = first; each && contests_exist(); each = each->next) {
        struct log_activity wait = threads_activity(each);
        /* A JNI library's own locks are the native recorder's. */
        if (event_family(wait.call) == FAMILY_LOCK && wait.call >= CALL_MONITOR_ENTER &&
            wait.since_ns < pass.now_ns && (wait.since_ns < pass.stuck_ns || !pass.stuck_ns))
            look_at_holder(&pass, each, &wait);
    }
    if (pass.stuck_ns)
        sightings_of_time(pass.thread);
    if (pass.saw_busy_thread)
        awaited_tasks_find(pass.jni, pass.thread, first);
}

/* Returns how long it took. The mutex is held across calls into the JVM, so nobody waits for it. */
static uint64_t try_pass(JNIEnv *jni, uint64_t stuck_ns)
{
    struct thread *thread = OBSERVE(jvm.is_live) ? thread_enter() : NULL;
    if (!thread)
        return 0;
    uint64_t now_ns = run_now_ns();
    if (REAL(pthread_mutex_trylock)(&pass_mutex) == 0) {
        make_pass((struct pass){jni, thread, now_ns, stuck_ns, false});
        REAL(pthread_mutex_unlock)(&pass_mutex);
    }
    thread_finish(thread);
    return run_elapsed_ns(now_ns, run_now_ns());
}

/* A JVM that exits waits 300 ms for a thread in native code, but not for one that waits in it. */
static void rest(jvmtiEnv *tools, jrawMonitorID bed, uint64_t duration_ns)
{
    (*tools)->RawMonitorEnter(tools, bed);
    (*tools)->RawMonitorWait(tools, bed, (jlong)(duration_ns / MS));
    (*tools)->RawMonitorExit(tools, bed);
}

static void JNICALL watch(jvmtiEnv *tools, JNIEnv *jni, void *bed)
{
    threads_hide_own();
    for (uint64_t looked_ns = 0, took_ns = 0;;) {
        uint64_t tick_ns = contests_exist() ? CONTENDED_TICK_NS : QUIET_TICK_NS;
        tick_ns += took_ns * 20 < STUCK_NS ? took_ns * 20 : STUCK_NS;
        rest(tools, bed, tick_ns);
        uint64_t now_ns = run_now_ns();
        bool looks = now_ns - looked_ns >= STUCK_NS;
        looked_ns = looks ? now_ns : looked_ns;
        took_ns = try_pass(jni, looks ? now_ns - STUCK_NS : 0);
    }
}

bool watchdog_start(JNIEnv *jni)
{
    jint count;
    jthreadGroup *groups;
    jmethodID constructor = JNI(GetMethodID, jvm.thread_class, "<init>",
                                "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
    jstring name = constructor ? JNI(NewStringUTF, "lockprof") : NULL;
    jthread thread = NULL;
    /* In the system's group, where the program does not count it among its own. */
    if (name && JVMTI(GetTopThreadGroups, &count, &groups)) {
        thread = JNI(NewObject, jvm.thread_class, constructor, groups[0], name);
        jvm_free((void *)groups);
    }
    JNI(ExceptionClear);
    jrawMonitorID bed;
    return thread && JVMTI(CreateRawMonitor, "lockprof", &bed) &&
           JVMTI(RunAgentThread, thread, watch, bed, JVMTI_THREAD_NORM_PRIORITY);
}

void watchdog_finish(JNIEnv *jni)
{
    try_pass(jni, run_now_ns());
}
