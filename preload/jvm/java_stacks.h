/* Takes Java stacks, and defines them in the log. */
#pragma once

#include "jvm/jvm.h"
#include "record/held.h"

/* What a stack shows about the call at its top. */
enum stack_trait {
    STACK_PINNED = 1 << 0,     /* a virtual thread parks on its carrier */
    STACK_IN_SLEEP = 1 << 1,   /* for Thread.sleep */
    STACK_IN_SOCKET = 1 << 2,  /* until a socket is ready */
    STACK_IN_JOIN = 1 << 3,    /* Thread.join */
    STACK_READS = 1 << 4,      /* it asks for a read lock */
    STACK_UNMOVABLE = 1 << 5,  /* it has a native frame or a class initialiser */
    STACK_HOUSEKEEPS = 1 << 6, /* one of the JDK's own threads waits for work */
    STACK_TRIES = 1 << 7,      /* it asks for a lock with a timeout */
    STACK_ACQUIRES = 1 << 8,   /* it asks for a lock, rather than letting one go */
};

struct java_stack {
    uint32_t id; /* 0 if it could not be had */
    uint32_t traits;
};

/* The monitors that a thread holds, outermost first, each with the stack of the frame that has it.
 */
struct java_holds {
    size_t count;
    struct held held[LOG_MAX_LISTED_HOLDS];
};

/* `target` is never NULL, for which the JVM would first stop all virtual threads from switching.
 * `holds` may be NULL; if not, call it in a scope, and see java_stacks_can_list_holds. */
struct java_stack java_stacks_take(JNIEnv *jni, struct thread *thread, jthread target,
                                   struct java_holds *holds);
/* Whether that is safe for a thread other than the caller. Asked about a virtual thread, JDK 21
 * returns references that belong to its carrier, and go stale when that moves on. */
bool java_stacks_can_list_holds(JNIEnv *jni, jthread other);
/* For a thread that is entering a monitor. */
struct java_stack java_stacks_take_at_entry(JNIEnv *jni, struct thread *thread, jthread target);

/* "pkg.Class.method". Returns whether stacks leave it out. */
bool java_stacks_name_method(JNIEnv *jni, jmethodID method, char name[LOG_MAX_TEXT]);
