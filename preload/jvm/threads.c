#include "jvm/threads.h"

#include <pthread.h>
#include <stdlib.h>

#include "host/real.h"
#include "jvm/executors.h"
#include "jvm/objects.h"

enum { BUCKETS = 1 << 14 };

static struct bucket {
    pthread_mutex_t mutex;
    struct java_thread *first;
} buckets[BUCKETS];

/* Java's id << 32 | the log's, for recent platform threads: one may end with a lock in its hands.
 */
static uint64_t ended_ids[4096];

static struct java_thread *newest;
__thread struct java_thread *threads_own;
/* After the JVM has reported its end, a thread still enters its own monitor. */
static __thread bool has_left;

/* ---- The table ---- */

/* Returns the link to the thread, or to the end of its bucket. Follow it with unlock_bucket. */
static struct java_thread **lock_bucket(jlong java_id)
{
    struct bucket *bucket = &buckets[java_id % BUCKETS];
    REAL(pthread_mutex_lock)(&bucket->mutex);
    struct java_thread **link = &bucket->first;
    while (*link && (*link)->java_id != java_id)
        link = &(*link)->next_in_bucket;
    return link;
}

static void unlock_bucket(jlong java_id)
{
    REAL(pthread_mutex_unlock)(&buckets[java_id % BUCKETS].mutex);
}

static void add(struct java_thread *thread)
{
    struct java_thread **link = lock_bucket(thread->java_id);
    thread->next_in_bucket = *link;
    STORE(*link, thread);
    unlock_bucket(thread->java_id);
    do
        thread->next = OBSERVE(newest);
    while (!REPLACE(newest, thread->next, thread));
}

void threads_end(struct java_thread *thread)
{
    jlong java_id = thread->java_id;
    struct java_thread **link = lock_bucket(java_id);
    STORE(*link, thread->next_in_bucket);
    unlock_bucket(java_id);
    PUBLISH(thread->has_ended, true);
}

static void forget(JNIEnv *jni, struct java_thread *thread)
{
    JNI(DeleteGlobalRef, thread->object);
    if (thread->worker)
        JNI(DeleteGlobalRef, thread->worker);
    threads_set_monitor(jni, thread, NULL);
    free(thread);
}

struct java_thread *threads_sweep(JNIEnv *jni)
{
    /* Others add before the first. If one does so just now, the old first goes with the rest. */
    struct java_thread *first;
    while ((first = OBSERVE(newest)) && OBSERVE(first->has_ended) &&
           REPLACE(newest, first, first->next))
        forget(jni, first);
    for (struct java_thread *kept = first; kept && kept->next;) {
        struct java_thread *thread = kept->next;
        if (OBSERVE(thread->has_ended)) {
            kept->next = thread->next;
            forget(jni, thread);
        } else {
            kept = thread;
        }
    }
    return first;
}

/* ---- Other threads ---- */

bool threads_is_in(const struct java_thread *thread, uint64_t since_ns)
{
    return !OBSERVE(thread->has_ended) && OBSERVE(thread->shown->call) &&
           OBSERVE(thread->shown->since_ns) == since_ns;
}

struct log_activity threads_activity(const struct java_thread *thread)
{
    uint64_t since_ns = OBSERVE(thread->shown->since_ns);
    if (!threads_is_in(thread, since_ns))
        return (struct log_activity){0};
    struct log_activity copy = *thread->shown;
    IN_ORDER();
    return threads_is_in(thread, since_ns) ? copy : (struct log_activity){0};
}

struct java_peer threads_peek(jlong java_id)
{
    const struct java_thread *thread = *lock_bucket(java_id);
    struct java_peer peer = {0};
    if (thread)
        peer =
            (struct java_peer){thread->id, thread->handle, thread->queue, threads_activity(thread)};
    unlock_bucket(java_id);
    uint64_t ended = thread ? 0 : LOAD(ended_ids[java_id % COUNT_OF(ended_ids)]);
    if (ended >> 32 == (uint64_t)java_id)
        peer.id = (uint32_t)ended;
    return peer;
}

HOT jlong threads_java_id(JNIEnv *jni, jthread object)
{
    return JNI(GetLongField, object, jvm.thread_id);
}

static uint32_t virtual_id(jlong java_id)
{
    return LOG_VIRTUAL_THREAD | (uint32_t)java_id;
}

struct java_peer threads_find(JNIEnv *jni, jthread object)
{
    jlong java_id = threads_java_id(jni, object);
    struct java_peer peer = threads_peek(java_id);
    if (peer.id || !objects_field(jni, object, "carrierThread", 'L'))
        return peer;
    jthread carrier = objects_get(jni, object, "carrierThread");
    return carrier ? threads_peek(threads_java_id(jni, carrier))
                   : (struct java_peer){.id = virtual_id(java_id)};
}

uint32_t threads_id_of(JNIEnv *jni, jthread object)
{
    jlong java_id = threads_java_id(jni, object);
    return objects_field(jni, object, "carrierThread", 'L') ? virtual_id(java_id)
                                                            : threads_peek(java_id).id;
}

void threads_set_waker(jlong java_id, uint64_t since_ns, struct waker waker)
{
    struct java_thread *thread = *lock_bucket(java_id);
    if (thread && threads_is_in(thread, since_ns))
        thread->waker = waker;
    unlock_bucket(java_id);
}

void threads_set_monitor(JNIEnv *jni, struct java_thread *thread, jobject monitor)
{
    jweak fresh = monitor ? JNI(NewWeakGlobalRef, monitor) : NULL;
    jweak old = __atomic_exchange_n(&thread->monitor, fresh, __ATOMIC_ACQ_REL);
    if (old)
        JNI(DeleteWeakGlobalRef, old);
}

jobject threads_monitor(JNIEnv *jni, struct java_thread *thread)
{
    jweak borrowed = __atomic_exchange_n(&thread->monitor, NULL, __ATOMIC_ACQ_REL);
    jobject monitor = borrowed ? JNI(NewLocalRef, borrowed) : NULL;
    if (borrowed && !REPLACE(thread->monitor, NULL, borrowed))
        JNI(DeleteWeakGlobalRef, borrowed);
    return monitor;
}

/* ---- Virtual threads ---- */

struct java_thread *threads_add_virtual(JNIEnv *jni, jthread object, struct log_activity wait)
{
    struct java_thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return NULL;
    thread->java_id = threads_java_id(jni, object);
    thread->id = virtual_id(thread->java_id);
    thread->object = JNI(NewGlobalRef, object);
    thread->activity = wait;
    thread->shown = &thread->activity;
    add(thread);
    return thread;
}

struct java_thread *threads_own_virtual(jlong java_id)
{
    if (LIKELY(!LOAD(buckets[java_id % BUCKETS].first)))
        return NULL;
    struct java_thread *thread = *lock_bucket(java_id);
    unlock_bucket(java_id);
    return thread && !thread->jni ? thread : NULL;
}

/* ---- The calling thread ---- */

static void write_description(struct thread *thread, uint32_t id, unsigned flags,
                              struct employment work, const char *name)
{
    uint8_t *at = log_begin(&thread->writer, LOG_JAVA_THREAD);
    if (!at)
        return;
    flags |= work.is_full ? LOG_JAVA_POOL_FULL : 0;
    at = log_put_all(at, LOG_FIELDS(id, flags, work.queue));
    log_commit(&thread->writer, log_put_text(at, name ? name : ""));
}

static void describe(struct thread *thread, const struct java_thread *described,
                     struct employment work)
{
    jvmtiThreadInfo info;
    if (!JVMTI(GetThreadInfo, described->object, &info))
        return;
    objects_mend_text(info.name);
    /* The main thread comes back under this name, to wait for the others. */
    if (strcmp(info.name, "DestroyJavaVM") != 0)
        write_description(thread, described->id, described->is_carrier ? LOG_JAVA_CARRIER : 0, work,
                          info.name);
    jvm_free(info.name);
}

void threads_describe(JNIEnv *jni, struct thread *thread, const struct java_thread *described)
{
    struct scope scope = scope_open(jni);
    describe(thread, described, (struct employment){0});
    scope_close(jni, scope);
}

void threads_hide_own(void)
{
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    write_description(thread, thread->slot->thread, LOG_JAVA_UNLISTED, (struct employment){0}, "");
    thread_leave(thread);
}

static OUT_OF_LINE struct java_thread *adopt(JNIEnv *jni, struct thread *thread)
{
    jthread object;
    struct java_thread *self = JVMTI(GetCurrentThread, &object) && object
                                   ? calloc(1, sizeof *self + sizeof *self->pinning)
                                   : NULL;
    if (!self)
        return NULL;
    struct employment work = executors_employment(jni, object);
    self->java_id = threads_java_id(jni, object);
    self->id = thread->slot->thread;
    self->jni = jni;
    self->object = JNI(NewGlobalRef, object);
    self->handle = thread->slot->handle;
    self->pinning = (struct java_holds *)(self + 1);
    self->is_carrier = work.is_carrier;
    if (work.is_carrier)
        STORE(runtime_wants_refusals, true);
    self->shown = &thread->slot->activity;
    self->worker_state = objects_field(jni, work.worker, "state", 'I');
    self->worker = self->worker_state ? JNI(NewGlobalRef, work.worker) : NULL;
    self->queue = work.queue;
    describe(thread, self, work);
    add(self);
    return self;
}

HOT struct thread *threads_enter(JNIEnv *jni, struct java_thread **self)
{
    struct thread *thread = OBSERVE(jvm.is_live) ? thread_enter() : NULL;
    if (thread && UNLIKELY(!threads_own) && jni && !has_left) {
        struct scope scope = scope_open(jni);
        threads_own = adopt(jni, thread);
        scope_close(jni, scope);
    }
    *self = threads_own;
    if (!thread || LIKELY(threads_own))
        return thread;
    thread_leave(thread);
    return NULL;
}

jthread threads_current(const struct java_thread *self)
{
    jthread current;
    return self->is_carrier && JVMTI(GetCurrentThread, &current) && current ? current
                                                                            : self->object;
}

/* Such a thread would always seem to be running. It is adopted if it ever blocks in Java. */
static bool waits_inside_jvm(jthread object)
{
    jvmtiThreadInfo info;
    if (!OBSERVE(jvm.is_live) || !JVMTI(GetThreadInfo, object, &info))
        return false;
    bool found = strcmp(info.name, "Notification Thread") == 0 ||
                 strcmp(info.name, "Signal Dispatcher") == 0 ||
                 strcmp(info.name, "Attach Listener") == 0;
    jvm_free(info.name);
    return found;
}

void JNICALL threads_on_start(jvmtiEnv *tools, JNIEnv *jni, jthread object)
{
    (void)tools;
    has_left = false;
    struct java_thread *self;
    struct thread *thread = waits_inside_jvm(object) ? NULL : threads_enter(jni, &self);
    if (thread)
        thread_leave(thread);
}

void JNICALL threads_on_end(jvmtiEnv *tools, JNIEnv *jni, jthread object)
{
    (void)tools, (void)jni, (void)object;
    has_left = true;
    if (!threads_own)
        return;
    STORE(ended_ids[threads_own->java_id % COUNT_OF(ended_ids)],
          (uint64_t)threads_own->java_id << 32 | threads_own->id);
    threads_end(threads_own);
    threads_own = NULL;
}
