/* Java's threads: every platform thread, and each virtual thread while it waits for a lock without
 * a carrier. Only the watchdog frees them, so it alone may keep a pointer to another's. */
#pragma once

#include "jvm/java_stacks.h"
#include "record/event.h"

struct java_thread {
    jlong java_id;
    uint32_t id; /* in the log */
    JNIEnv *jni; /* NULL for a virtual thread */
    jthread object;
    uint64_t handle;
    bool is_carrier;
    bool has_ended;

    /* For a worker of a ThreadPoolExecutor, which is locked while it runs a task. */
    jobject worker;
    jfieldID worker_state;
    uint64_t queue;

    /* Where it last waited for work, without a timeout and with one. */
    struct idle_place {
        uintptr_t place;
        uint32_t stack;
    } idle[2];

    /* What the recorder shows for it; for a virtual thread, `activity` itself. */
    const struct log_activity *shown;
    struct log_activity activity; /* its park, sleep or monitor call */
    uint64_t asleep_ns; /* later than `activity.since_ns` when a lock's waiter parks again */
    struct waker waker;
    jlong joined;               /* in Thread.join, the other thread */
    struct java_holds *pinning; /* a carrier's: the monitors held in a call with LOG_CARRIER */
    jweak monitor; /* the last that it had to wait for; whoever swaps it out owns the reference */

    /* The last call on a socket that would have blocked, which a pinned park may be waiting for. */
    struct {
        enum call call;
        int fd;
        uint32_t peer;
    } refused;
    /* The request for a lock that it was last woken for, and that may have to park again. */
    struct {
        jlong java_id;
        uint64_t lock, since_ns;
        uint32_t first;
    } request;
    /* The watchdog's own. */
    uint64_t sighted_ns;  /* the `since_ns` of the call that it was last seen in */
    uint64_t holder_news; /* a hash of what was last written about its lock's holder */
    struct java_thread *next, *next_in_bucket;
};

/* What may be known of another thread. */
struct java_peer {
    uint32_t id; /* 0 if it is not in the table */
    uint64_t handle, queue;
    struct log_activity activity;
};

/* Enters the recorder for a call that Java code made. Returns NULL if it is not to be recorded;
 * else leave with thread_finish. `jni` may be NULL, and then a new thread is not adopted. */
struct thread *threads_enter(JNIEnv *jni, struct java_thread **self);
/* The calling thread; NULL if it has not been adopted. */
extern HIDDEN __thread struct java_thread *threads_own;

/* The virtual thread that `self` carries, or its own object. */
jthread threads_current(const struct java_thread *self);
jlong threads_java_id(JNIEnv *jni, jthread object);

/* Its id is 0 if the thread is not in the table. */
struct java_peer threads_peek(jlong java_id);
/* The same, but a mounted virtual thread is its carrier, and any other has its id. */
struct java_peer threads_find(JNIEnv *jni, jthread object);
/* For a thread that holds a lock; a virtual one may be moving between carriers. */
uint32_t threads_id_of(JNIEnv *jni, jthread object);
/* Does nothing if it has left the call that began at `since_ns`. */
void threads_set_waker(jlong java_id, uint64_t since_ns, struct waker waker);
/* Whether that call is still the one that it shows. */
bool threads_is_in(const struct java_thread *thread, uint64_t since_ns);
struct log_activity threads_activity(const struct java_thread *thread);

/* For the thread itself, and for the watchdog, which gets a local reference or NULL. */
void threads_set_monitor(JNIEnv *jni, struct java_thread *thread, jobject monitor);
jobject threads_monitor(JNIEnv *jni, struct java_thread *thread);

/* NULL if there is no memory. */
struct java_thread *threads_add_virtual(JNIEnv *jni, jthread object, struct log_activity wait);
/* Only the virtual thread itself may ask, and end it. */
struct java_thread *threads_own_virtual(jlong java_id);
void threads_end(struct java_thread *thread);

/* For the watchdog: frees those that have ended, and returns the rest, by `next`. */
struct java_thread *threads_sweep(JNIEnv *jni);

/* Writes its name. */
void threads_describe(JNIEnv *jni, struct thread *thread, const struct java_thread *described);
/* Keeps the calling thread out of reports. Called outside the recorder. */
void threads_hide_own(void);

void JNICALL threads_on_start(jvmtiEnv *tools, JNIEnv *jni, jthread object);
void JNICALL threads_on_end(jvmtiEnv *tools, JNIEnv *jni, jthread object);
