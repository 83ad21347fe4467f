#include "jvm/java_stacks.h"

#include <stdio.h>

#include "jvm/java_locks.h"
#include "jvm/objects.h"
#include "jvm/synchronized.h"
#include "log/intern.h"

/* The intern table has one number for each hash, so each thing has a few hashes. */
enum part { PART_ID = 1, PART_TRAITS, PART_LINE };
/* The traits of a method or stack, as kept. */
enum { TRAITS_KNOWN = 1 << 16, METHOD_HIDDEN = 1 << 17, METHOD_IN_JDK = 1 << 18 };

static const struct {
    const char *prefix;
    enum stack_trait trait;
} TELLING_METHODS[] = {
    {"java.lang.VirtualThread.parkOnCarrierThread", STACK_PINNED},
    {"java.lang.VirtualThread.sleepNanos", STACK_IN_SLEEP},
    {"sun.nio.ch.Poller.poll", STACK_IN_SOCKET},
    {"java.lang.Thread.join", STACK_IN_JOIN},
    {"java.util.concurrent.locks.ReentrantReadWriteLock$ReadLock.", STACK_READS},
    {"java.util.concurrent.locks.StampedLock.acquireRead", STACK_READS},
    {"java.util.concurrent.locks.LockSupport.parkNanos", STACK_TRIES},
    {"java.util.concurrent.locks.AbstractQueuedSynchronizer.acquire", STACK_ACQUIRES},
    {"java.util.concurrent.locks.AbstractQueuedLongSynchronizer.acquire", STACK_ACQUIRES},
    {"java.util.concurrent.locks.StampedLock.acquire", STACK_ACQUIRES},
    {"java.lang.ref.ReferenceQueue.remove", STACK_HOUSEKEEPS},
    {"java.util.TimerThread.mainLoop", STACK_HOUSEKEEPS},
};

static struct java_stack recall(uint64_t hash)
{
    return (struct java_stack){intern_find(hash_add(hash, PART_ID)),
                               intern_find(hash_add(hash, PART_TRAITS))};
}

static struct java_stack remember(uint64_t hash, struct java_stack known)
{
    if (known.id) {
        intern_add(hash_add(hash, PART_TRAITS), known.traits | TRAITS_KNOWN);
        intern_add(hash_add(hash, PART_ID), known.id);
    }
    return known;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool java_stacks_name_method(JNIEnv *jni, jmethodID method, char name[LOG_MAX_TEXT])
{
    jclass class;
    char *own_name;
    *name = '\0';
    if (!JVMTI(GetMethodDeclaringClass, method, &class))
        return true;
    bool is_hidden = objects_name_class(class, name);
    JNI(DeleteLocalRef, class);
    if (!JVMTI(GetMethodName, method, &own_name, NULL, NULL))
        return true;
    objects_mend_text(own_name);
    size_t size = strlen(name);
    snprintf(name + size, LOG_MAX_TEXT - size, ".%s", own_name);
    jvm_free(own_name);
    /* As in the JVM's own stack traces. */
    return is_hidden || (starts_with(name, "java.lang.invoke.") && strstr(name, "$Holder.")) ||
           starts_with(name, "jdk.internal.vm.Continuation.");
}

/* Its path from the root of the sources: "com/shop/Cart.java". */
static uint32_t define_file(JNIEnv *jni, struct thread *thread, jmethodID method)
{
    jclass class;
    char *file, path[2 * OBJECTS_MAX_NAME] = "";
    if (!JVMTI(GetMethodDeclaringClass, method, &class))
        return 0;
    if (JVMTI(GetSourceFileName, class, &file)) {
        objects_mend_text(file);
        objects_name_class(class, path);
        char *base = path;
        for (char *dot; (dot = strchr(base, '.')); base = dot + 1)
            *dot = '/';
        snprintf(base, OBJECTS_MAX_NAME, "%s", file);
        jvm_free(file);
    }
    JNI(DeleteLocalRef, class);
    return intern_text(&thread->writer, path);
}

static uint32_t traits_of(const char *name)
{
    uint32_t traits = strstr(name, ".<clinit>") ? STACK_UNMOVABLE : 0;
    if (starts_with(name, "java.") || starts_with(name, "jdk.") || starts_with(name, "sun."))
        traits |= METHOD_IN_JDK;
    for (size_t i = 0; i < COUNT_OF(TELLING_METHODS); i++)
        traits |= starts_with(name, TELLING_METHODS[i].prefix) ? TELLING_METHODS[i].trait : 0;
    return traits;
}

static struct java_stack method_of(JNIEnv *jni, struct thread *thread, jmethodID method)
{
    uint64_t hash = hash_add(INTERN_JAVA_METHOD, (uintptr_t)method);
    struct java_stack known = recall(hash);
    if (known.id && known.traits)
        return known;
    char name[LOG_MAX_TEXT];
    known.traits = java_stacks_name_method(jni, method, name) ? METHOD_HIDDEN : traits_of(name);
    uint32_t text = intern_text(&thread->writer, name), file = define_file(jni, thread, method);
    known.id = intern_new_ids(INTERN_JAVA_METHOD, 1, LOG_MAX_IDS);
    if (!log_write(&thread->writer, LOG_JAVA_METHOD, LOG_FIELDS(known.id, text, file)))
        known.id = 0;
    return remember(hash, known);
}

static uint32_t line_of(jvmtiFrameInfo frame)
{
    uint64_t hash = hash_add(hash_add(PART_LINE, (uintptr_t)frame.method), frame.location);
    uint32_t line = intern_find(hash);
    jint count;
    jvmtiLineNumberEntry *table;
    if (line || frame.location < 0 || !JVMTI(GetLineNumberTable, frame.method, &count, &table))
        return line;
    jlocation nearest = -1;
    for (const jvmtiLineNumberEntry *entry = table; entry < table + count; entry++) {
        if (entry->start_location <= frame.location && entry->start_location > nearest) {
            nearest = entry->start_location;
            line = entry->line_number;
        }
    }
    jvm_free(table);
    if (line)
        intern_add(hash, line);
    return line;
}

static OUT_OF_LINE struct java_stack define(JNIEnv *jni, struct thread *thread,
                                            const jvmtiFrameInfo *frames, jint count)
{
    uint64_t fields[2 + 2 * LOG_MAX_FRAMES];
    size_t depth = 0;
    uint32_t traits = 0, telling = ~0U;
    for (jint i = 0; i < count; i++) {
        struct java_stack method = method_of(jni, thread, frames[i].method);
        if (method.traits & METHOD_HIDDEN)
            continue;
        /* Frames beyond the program's innermost one are not part of this call. */
        telling = method.traits & METHOD_IN_JDK ? telling : STACK_UNMOVABLE;
        traits |= (method.traits & telling) | (i && frames[i].location < 0 ? STACK_UNMOVABLE : 0);
        fields[2 + 2 * depth] = method.id;
        fields[3 + 2 * depth++] = line_of(frames[i]);
    }
    fields[0] = intern_new_ids(INTERN_STACK, 1, LOG_MAX_IDS);
    fields[1] = depth;
    bool kept = fields[0] && log_write(&thread->writer, LOG_JAVA_STACK, fields, 2 + 2 * depth);
    return (struct java_stack){kept ? fields[0] : 0, traits};
}

static struct java_stack intern(JNIEnv *jni, struct thread *thread, const jvmtiFrameInfo *frames,
                                jint count)
{
    if (count <= 0)
        return (struct java_stack){0};
    uint64_t hash = hash_add(0, INTERN_JAVA_METHOD);
    for (jint i = 0; i < count; i++)
        hash = hash_add(hash, (uintptr_t)frames[i].method ^ (uint64_t)frames[i].location << 47);
    struct java_stack known = recall(hash);
    return known.id && known.traits ? known : remember(hash, define(jni, thread, frames, count));
}

/* `monitors` are those of the innermost of `frames`. One that JNI code entered has no frames. */
static void add_holds(JNIEnv *jni, struct thread *thread,
                      const jvmtiMonitorStackDepthInfo *monitors, jint count,
                      jvmtiFrameInfo *frames, jint depth, struct java_holds *holds)
{
    for (jint i = 0; i < count && holds->count < LOG_MAX_LISTED_HOLDS; i++) {
        struct java_lock lock = java_locks_monitor(jni, thread, monitors[i].monitor);
        struct held held = {.lock = lock.key, .origin = lock.origin, .flags = LOG_HOLD_STACK};
        if (depth > 0) {
            jvmtiFrameInfo now = frames[0];
            frames[0].location = synchronized_start(now, i, count);
            held.site = intern(jni, thread, frames, depth).id;
            frames[0] = now;
        }
        if (lock.origin)
            holds->held[holds->count++] = held;
    }
}

static void find_holds(JNIEnv *jni, struct thread *thread, jthread target, jvmtiFrameInfo *frames,
                       jint depth, struct java_holds *holds)
{
    jint count;
    jvmtiMonitorStackDepthInfo *monitors;
    if (!JVMTI(GetOwnedMonitorStackDepthInfo, target, &count, &monitors))
        return;
    /* The JVM lists the innermost frame first, and within a frame the outermost monitor. */
    for (jint end = count, start; end > 0; end = start) {
        jint at = monitors[end - 1].stack_depth;
        for (start = end - 1; start > 0 && monitors[start - 1].stack_depth == at;)
            start--;
        bool has_frame = at >= 0 && at < depth;
        add_holds(jni, thread, monitors + start, end - start, has_frame ? frames + at : frames,
                  has_frame ? depth - at : 0, holds);
    }
    jvm_free(monitors);
}

struct java_stack java_stacks_take(JNIEnv *jni, struct thread *thread, jthread target,
                                   struct java_holds *holds)
{
    jvmtiFrameInfo frames[LOG_MAX_FRAMES];
    jint count;
    if (holds)
        holds->count = 0;
    if (!target || !JVMTI(GetStackTrace, target, 0, LOG_MAX_FRAMES, frames, &count))
        return (struct java_stack){0};
    if (holds)
        find_holds(jni, thread, target, frames, count, holds);
    return intern(jni, thread, frames, count);
}

bool java_stacks_can_list_holds(JNIEnv *jni, jthread other)
{
    return !jvm.monitors_pin || !objects_field(jni, other, "carrierThread", 'L');
}

struct java_stack java_stacks_take_at_entry(JNIEnv *jni, struct thread *thread, jthread target)
{
    jvmtiFrameInfo frames[LOG_MAX_FRAMES];
    jint count;
    if (!JVMTI(GetStackTrace, target, 0, LOG_MAX_FRAMES, frames, &count))
        return (struct java_stack){0};
    /* The interpreter has moved on to the block's first line already. */
    if (count > 0 && frames[0].location > 0)
        frames[0].location--;
    return intern(jni, thread, frames, count);
}
