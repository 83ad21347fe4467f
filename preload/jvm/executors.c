#include "jvm/executors.h"

#include "jvm/objects.h"

enum { MAX_WRAPPERS = 4, WORKER_COUNT_MASK = (1 << 29) - 1 };

static uint64_t queue_of(jobject pool)
{
    return UINT64_C(1) << 56 | objects_hash(pool);
}

jobject executors_pool_of(JNIEnv *jni, jobject worker)
{
    return objects_get(jni, worker, "this$0");
}

/* A pool grows past its core only when its queue refuses a task. A subclass, such as Tomcat's, may.
 */
static bool takes_every_task(JNIEnv *jni, jobject queue)
{
    return objects_class_is(jni, queue, "ScheduledThreadPoolExecutor$DelayedWorkQueue") ||
           objects_class_is(jni, queue, "java.util.concurrent.PriorityBlockingQueue") ||
           objects_class_is(jni, queue, "java.util.concurrent.LinkedTransferQueue") ||
           ((objects_class_is(jni, queue, "java.util.concurrent.LinkedBlockingQueue") ||
             objects_class_is(jni, queue, "java.util.concurrent.LinkedBlockingDeque")) &&
            objects_get_int(jni, queue, "capacity") == INT32_MAX);
}

jint executors_full_size(JNIEnv *jni, jobject pool)
{
    jint size = objects_get_int(jni, objects_get(jni, pool, "ctl"), "value") & WORKER_COUNT_MASK;
    bool keeps_to_core = takes_every_task(jni, objects_get(jni, pool, "workQueue"));
    jint limit = objects_get_int(jni, pool, keeps_to_core ? "corePoolSize" : "maximumPoolSize");
    return size >= limit ? size : 0;
}

static struct employment carrier(JNIEnv *jni, jthread thread)
{
    static jint started;
    jobject scheduler = objects_get(jni, thread, "pool");
    return (struct employment){.queue = queue_of(scheduler),
                               .is_carrier = true,
                               .is_full = FETCH_ADD(started, 1) + 1 >=
                                          objects_get_int(jni, scheduler, "parallelism")};
}

struct employment executors_employment(JNIEnv *jni, jthread thread)
{
    if (objects_class_is(jni, thread, "jdk.internal.misc.CarrierThread"))
        return carrier(jni, thread);
    /* Since JDK 19 the task is in a holder. Tomcat has a copy of the executor's class. */
    jobject holder = objects_get(jni, thread, "holder");
    jobject task = holder ? objects_get(jni, holder, "task") : objects_get(jni, thread, "target");
    for (int i = 0; task && i < MAX_WRAPPERS; i++, task = objects_unwrap(jni, task)) {
        if (!objects_class_is(jni, task, ".ThreadPoolExecutor$Worker"))
            continue;
        jobject pool = executors_pool_of(jni, task);
        return (struct employment){
            .queue = queue_of(pool), .worker = task, .is_full = executors_full_size(jni, pool)};
    }
    return (struct employment){0};
}
