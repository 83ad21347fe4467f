#include "jvm/java_locks.h"

#include <stdio.h>

#include "jvm/objects.h"
#include "log/intern.h"

#define CONCURRENT "java.util.concurrent."

enum question { AS_MONITOR, AS_CLASS_MONITOR, AS_BLOCKER };
enum { CALL_SHIFT = 16 };

/* By how the name of the blocker's class, or of a superclass, begins. */
static const struct blocker {
    const char *prefix;
    enum call call;
    const char *lock_name;
} BLOCKERS[] = {
    {CONCURRENT "locks.ReentrantLock$", CALL_REENTRANT_LOCK, CONCURRENT "locks.ReentrantLock"},
    {CONCURRENT "locks.ReentrantReadWriteLock$", CALL_READ_WRITE_LOCK,
     CONCURRENT "locks.ReentrantReadWriteLock"},
    {CONCURRENT "locks.StampedLock", CALL_STAMPED_LOCK, CONCURRENT "locks.StampedLock"},
    {CONCURRENT "locks.AbstractQueuedSynchronizer$ConditionObject", CALL_CONDITION_AWAIT, NULL},
    {CONCURRENT "locks.AbstractQueuedLongSynchronizer$ConditionObject", CALL_CONDITION_AWAIT, NULL},
    {CONCURRENT "Semaphore$", CALL_SEMAPHORE_ACQUIRE, NULL},
    {CONCURRENT "CountDownLatch$", CALL_LATCH_AWAIT, NULL},
    {CONCURRENT "CompletableFuture$Signaller", CALL_FUTURE_JOIN, NULL},
    {CONCURRENT "FutureTask", CALL_FUTURE_GET, NULL},
    {CONCURRENT "ForkJoinPool", CALL_AWAIT_WORK, NULL},
};

static uint32_t define_origin(struct thread *thread, enum log_lock_kind kind, const char *name)
{
    uint32_t text = intern_text(&thread->writer, name);
    /* Keys contain the origin, so threads that race here must end with the same one. */
    uint64_t hash = hash_add(hash_add(hash_text(0, name, strlen(name)), kind), INTERN_ORIGIN);
    uint32_t id = intern_find(hash);
    if (id || !text || !(id = intern_new_ids(INTERN_ORIGIN, 2, LOG_MAX_ORIGINS)) ||
        !log_write(&thread->writer, LOG_ORIGIN, LOG_FIELDS(id, kind, 0, 0, 0, 0, text)))
        return intern_find(hash);
    intern_add(hash, id);
    return intern_find(hash);
}

static uint32_t classify_monitor(struct thread *thread, jclass class, const char *suffix)
{
    char name[OBJECTS_MAX_NAME + sizeof ".class"];
    objects_name_class(class, name);
    size_t size = strlen(name);
    snprintf(name + size, sizeof name - size, "%s", suffix);
    return CALL_MONITOR_ENTER << CALL_SHIFT | define_origin(thread, LOG_MONITOR, name);
}

static uint32_t classify_blocker(JNIEnv *jni, struct thread *thread, jclass class)
{
    char name[OBJECTS_MAX_NAME];
    for (; class; class = JNI(GetSuperclass, class)) {
        objects_name_class(class, name);
        for (const struct blocker *row = BLOCKERS; row < BLOCKERS + COUNT_OF(BLOCKERS); row++) {
            if (strncmp(name, row->prefix, strlen(row->prefix)) == 0)
                return row->call << CALL_SHIFT |
                       (row->lock_name ? define_origin(thread, LOG_CONCURRENT, row->lock_name) : 0);
        }
    }
    return CALL_PARK << CALL_SHIFT;
}

static struct java_lock identify(JNIEnv *jni, struct thread *thread, jobject object, jclass class,
                                 enum question question)
{
    uint64_t hash = hash_add(hash_add(INTERN_JAVA_CLASS, question), objects_hash(class));
    uint32_t answer = intern_find(hash);
    if (!answer) {
        answer = question == AS_BLOCKER
                     ? classify_blocker(jni, thread, class)
                     : classify_monitor(thread, class, question == AS_MONITOR ? "" : ".class");
        intern_add(hash, answer);
    }
    uint32_t origin = answer % (1 << CALL_SHIFT);
    /* Objects move, so the identity hash stands in for an address, above all real ones. */
    uint64_t key = (UINT64_C(1) << 48 | (uint64_t)origin << 32 | objects_hash(object)) << 1;
    return (struct java_lock){key, origin, answer >> CALL_SHIFT};
}

struct java_lock java_locks_monitor(JNIEnv *jni, struct thread *thread, jobject object)
{
    jclass class = JNI(GetObjectClass, object);
    struct java_lock lock = JNI(IsSameObject, class, jvm.class_class)
                                ? identify(jni, thread, object, object, AS_CLASS_MONITOR)
                                : identify(jni, thread, object, class, AS_MONITOR);
    JNI(DeleteLocalRef, class);
    return lock;
}

struct java_lock java_locks_blocker(JNIEnv *jni, struct thread *thread, jobject blocker)
{
    if (!blocker)
        return (struct java_lock){.call = CALL_PARK};
    return identify(jni, thread, blocker, JNI(GetObjectClass, blocker), AS_BLOCKER);
}

jthread java_locks_owner(JNIEnv *jni, jobject blocker, bool *is_reader)
{
    jthread owner = objects_get(jni, blocker, "exclusiveOwnerThread");
    *is_reader = !owner;
    return owner ? owner : objects_get(jni, blocker, "firstReader");
}

uint32_t java_locks_first_request(JNIEnv *jni, jobject blocker)
{
    return objects_hash(objects_get(jni, objects_get(jni, blocker, "head"), "next"));
}
