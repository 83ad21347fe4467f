/* A task leads to its future, a future to those that cannot complete without it, and each of them
 * to the threads that are parked on it. */
#include "jvm/awaited_tasks.h"

#include "jvm/executors.h"
#include "jvm/java_stacks.h"
#include "jvm/objects.h"
#include "jvm/sightings.h"

enum { MAX_STEPS = 100000, MAX_DEPTH = 64, MAX_WRAPPERS = 4, MAX_POOLS = 64 };

struct search {
    JNIEnv *jni;
    struct thread *thread;
    uint64_t queue;
    int steps;
    bool waits_for_itself;
};

static bool awaits_future(const struct log_activity *activity)
{
    return (activity->call == CALL_FUTURE_JOIN || activity->call == CALL_FUTURE_GET) &&
           !(activity->flags & LOG_TIMED);
}

/* `blocker` is what it has to be parked on: it may have moved on to another future. */
static void note_waiter(struct search *search, jthread waiter, jobject blocker)
{
    JNIEnv *jni = search->jni;
    struct java_peer peer = waiter ? threads_find(jni, waiter) : (struct java_peer){0};
    if (!awaits_future(&peer.activity) ||
        !JNI(IsSameObject, JNI(GetObjectField, waiter, jvm.park_blocker), blocker))
        return;
    search->waits_for_itself |= peer.queue == search->queue;
    sightings_of_task(search->thread, peer.id, peer.activity.since_ns, search->queue);
}

/* ---- From a task to its waiters ---- */

/* Calls `visit` for each node of a list that is linked by `next`, until it returns false. */
static bool each_node(struct search *search, jobject node, jobject context, int depth,
                      bool (*visit)(struct search *, jobject node, jobject context, int depth))
{
    JNIEnv *jni = search->jni;
    bool goes_on = true;
    while (node && goes_on && search->steps++ < MAX_STEPS) {
        struct scope scope = scope_open(jni);
        goes_on = visit(search, node, context, depth);
        scope_close(jni, scope);
        jobject next = objects_get(jni, node, "next");
        JNI(DeleteLocalRef, node);
        node = next;
    }
    return goes_on;
}

static bool visit_wait_node(struct search *search, jobject node, jobject task, int depth)
{
    (void)depth;
    note_waiter(search, objects_get(search->jni, node, "thread"), task);
    return true;
}

/* orTimeout and completeOnTimeout leave a step behind that cancels their timer. */
static bool sets_no_timeout(struct search *search, jobject completion, jobject unused, int depth)
{
    (void)unused, (void)depth;
    return !objects_class_is(search->jni, objects_get(search->jni, completion, "fn"), "$Canceller");
}

static void follow_future(struct search *search, jobject future, int depth);

static bool visit_completion(struct search *search, jobject completion, jobject unused, int depth)
{
    (void)unused;
    static const char *const either[] = {"$AnyOf", "$OrApply", "$OrAccept", "$OrRun"};
    JNIEnv *jni = search->jni;
    note_waiter(search, objects_get(jni, completion, "thread"), completion);
    jobject base = objects_get(jni, completion, "base");
    completion = base ? base : completion;
    for (size_t i = 0; i < COUNT_OF(either); i++) {
        if (objects_class_is(jni, completion, either[i]))
            return true;
    }
    follow_future(search, objects_get(jni, completion, "dep"), depth + 1);
    return true;
}

static void follow_future(struct search *search, jobject future, int depth)
{
    JNIEnv *jni = search->jni;
    if (future && depth < MAX_DEPTH && !objects_get(jni, future, "result") &&
        each_node(search, objects_get(jni, future, "stack"), NULL, depth, sets_no_timeout))
        each_node(search, objects_get(jni, future, "stack"), NULL, depth, visit_completion);
}

static void follow_task(struct search *search, jobject task)
{
    JNIEnv *jni = search->jni;
    /* A FutureTask that some other thread has begun to run no longer needs a worker. */
    for (int i = 0; task && i < MAX_WRAPPERS && !objects_get(jni, task, "runner"); i++) {
        each_node(search, objects_get(jni, task, "waiters"), task, 0, visit_wait_node);
        follow_future(search, objects_get(jni, task, "dep"), 0);
        jobject adapted = objects_get(jni, task, "callable");
        task = objects_unwrap(jni, adapted ? adapted : task);
    }
}

/* ---- The tasks in a pool's queue ---- */

/* Only the JDK's own toArray is called, which no subclass can replace with code that hangs. */
static jobjectArray queued_tasks(JNIEnv *jni, jobject queue)
{
    char name[LOG_MAX_TEXT];
    jmethodID to_array =
        queue ? JNI(GetMethodID, JNI(GetObjectClass, queue), "toArray", "()[Ljava/lang/Object;")
              : NULL;
    jobjectArray tasks = NULL;
    if (to_array && !java_stacks_name_method(jni, to_array, name) &&
        strstr(name, "java.util.concurrent.") == name &&
        objects_get_int(jni, objects_get(jni, queue, "count"), "value") < 10 * MAX_STEPS)
        tasks = JNI(CallObjectMethod, queue, to_array);
    if (JNI(ExceptionCheck))
        JNI(ExceptionClear);
    return tasks;
}

static void follow_queue(struct search *search, jobject pool)
{
    JNIEnv *jni = search->jni;
    jobjectArray tasks = queued_tasks(jni, objects_get(jni, pool, "workQueue"));
    jsize count = tasks ? JNI(GetArrayLength, tasks) : 0;
    /* From the end, where the children of the running tasks are. */
    for (jsize i = count - 1; i >= 0 && search->steps++ < MAX_STEPS; i--) {
        struct scope scope = scope_open(jni);
        follow_task(search, JNI(GetObjectArrayElement, tasks, i));
        scope_close(jni, scope);
    }
}

/* ---- The tasks that its workers are running ---- */

/* A FutureTask knows who runs it. */
static void follow_runners(struct search *search, const struct java_thread *threads)
{
    JNIEnv *jni = search->jni;
    for (const struct java_thread *each = threads; each; each = each->next) {
        if (threads_activity(each).call != CALL_FUTURE_GET)
            continue;
        struct scope scope = scope_open(jni);
        jobject task = JNI(GetObjectField, each->object, jvm.park_blocker);
        jthread runner = objects_get(jni, task, "runner");
        if (runner && threads_find(jni, runner).queue == search->queue)
            note_waiter(search, each->object, task);
        scope_close(jni, scope);
    }
}

enum { TAG_WORKER = 1, TAG_LOCAL, TASK_METHODS = 8, TASK_DEPTH = 32 };

/* The methods of CompletableFuture at the bottom of the workers' stacks. */
struct task_methods {
    size_t count;
    jmethodID methods[TASK_METHODS];
};

static bool has_method(const struct task_methods *known, jmethodID method)
{
    for (size_t i = 0; i < known->count; i++) {
        if (known->methods[i] == method)
            return true;
    }
    return false;
}

static void find_task_methods(JNIEnv *jni, jthread worker, struct task_methods *known)
{
    jvmtiFrameInfo frames[TASK_DEPTH];
    jint count;
    char name[LOG_MAX_TEXT];
    if (!JVMTI(GetFrameCount, worker, &count) ||
        !JVMTI(GetStackTrace, worker, count > TASK_DEPTH ? -TASK_DEPTH : 0, TASK_DEPTH, frames,
               &count))
        return;
    for (jint i = 0; i < count && known->count < TASK_METHODS; i++) {
        java_stacks_name_method(jni, frames[i].method, name);
        if (strstr(name, "java.util.concurrent.CompletableFuture$Async") == name &&
            !has_method(known, frames[i].method))
            known->methods[known->count++] = frames[i].method;
    }
}

static jint JNICALL tag_local(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                              jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                              jlong *referrer_tag, jint length, void *methods)
{
    (void)class_tag, (void)referrer_class_tag, (void)size, (void)referrer_tag, (void)length;
    if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL && info->stack_local.thread_tag == TAG_WORKER &&
        !*tag && has_method(methods, info->stack_local.method))
        *tag = TAG_LOCAL;
    return 0; /* only the roots are visited, not the heap */
}

static void tag_workers(const struct java_thread *threads, uint64_t queue, jlong tag)
{
    for (const struct java_thread *each = threads; each; each = each->next) {
        if (each->queue == queue)
            (*jvm.tools)->SetTag(jvm.tools, each->object, tag);
    }
}

/* A CompletableFuture does not: only a local variable of the worker points to it. Reading those
 * stops the JVM, so it is done only for a pool that is known to wait for itself. */
static void follow_locals(struct search *search, const struct java_thread *threads)
{
    JNIEnv *jni = search->jni;
    struct task_methods methods = {0};
    for (const struct java_thread *each = threads; each; each = each->next) {
        if (each->queue == search->queue)
            find_task_methods(jni, each->object, &methods);
    }
    if (!methods.count)
        return;
    jint count;
    jobject *locals;
    tag_workers(threads, search->queue, TAG_WORKER);
    (*jvm.tools)
        ->FollowReferences(jvm.tools, 0, NULL, NULL,
                           &(jvmtiHeapCallbacks){.heap_reference_callback = tag_local}, &methods);
    tag_workers(threads, search->queue, 0);
    if (!JVMTI(GetObjectsWithTags, 1, &(jlong){TAG_LOCAL}, &count, &locals, NULL))
        return;
    JNI(EnsureLocalCapacity, 2 * count);
    for (jint i = 0; i < count; i++) {
        struct scope scope = scope_open(jni);
        (*jvm.tools)->SetTag(jvm.tools, locals[i], 0);
        if (objects_class_is(jni, locals[i], "java.util.concurrent.CompletableFuture"))
            follow_future(search, locals[i], 0);
        scope_close(jni, scope);
    }
    jvm_free((void *)locals);
}

/* ---- Stalled pools ---- */

/* How many of the pool's workers have been in one call since the watchdog saw them there. */
static jint stuck_workers(const struct java_thread *threads, uint64_t queue)
{
    jint count = 0;
    for (const struct java_thread *each = threads; each; each = each->next) {
        if (each->queue != queue)
            continue;
        struct log_activity activity = threads_activity(each);
        count += activity.call && activity.since_ns == each->sighted_ns &&
                 !(activity.flags & (LOG_IDLE | LOG_TIMED));
    }
    return count;
}

static void search_pool(JNIEnv *jni, struct thread *thread, const struct java_thread *threads,
                        const struct java_thread *worker)
{
    struct search search = {.jni = jni, .thread = thread, .queue = worker->queue};
    jobject pool = executors_pool_of(jni, worker->worker);
    jint size = executors_full_size(jni, pool);
    if (!size || stuck_workers(threads, worker->queue) < size)
        return;
    follow_queue(&search, pool);
    bool is_starved = search.waits_for_itself;
    follow_runners(&search, threads);
    if (is_starved)
        follow_locals(&search, threads);
}

void awaited_tasks_find(JNIEnv *jni, struct thread *thread, const struct java_thread *threads)
{
    uint64_t searched[MAX_POOLS];
    size_t count = 0;
    for (const struct java_thread *each = threads; each && count < MAX_POOLS; each = each->next) {
        struct log_activity activity = threads_activity(each);
        bool is_new = each->worker && awaits_future(&activity);
        for (size_t i = 0; is_new && i < count; i++)
            is_new = searched[i] != each->queue;
        if (!is_new)
            continue;
        searched[count++] = each->queue;
        struct scope scope = scope_open(jni);
        search_pool(jni, thread, threads, each);
        scope_close(jni, scope);
    }
}
