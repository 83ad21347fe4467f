/* The JVM that we are attached to, and what every file of this folder needs to talk to it. JNI and
 * JVMTI are called inside the recorder, so that nothing they do is recorded; but never under one of
 * our mutexes, since the JVM can stop a thread in any of them. */
#pragma once

#include <jvmti.h>

#include "record/thread.h"

struct jvm {
    jvmtiEnv *tools;
    bool is_live;      /* between VMInit and VMDeath */
    bool monitors_pin; /* before JDK 24 */
    jclass thread_class, class_class;
    jfieldID thread_id, park_blocker;
    jmethodID holds_lock;
};

extern HIDDEN struct jvm jvm;

#define JVMTI(function, ...) ((*jvm.tools)->function(jvm.tools, __VA_ARGS__) == JVMTI_ERROR_NONE)
#define JNI(function, ...) (*jni)->function(jni __VA_OPT__(, ) __VA_ARGS__)

static inline void jvm_free(void *memory)
{
    (*jvm.tools)->Deallocate(jvm.tools, memory);
}

/* A stretch of JNI calls. It frees their references, and keeps the host's exception aside. */
struct scope {
    jthrowable pending;
    bool has_frame;
};

struct scope scope_open(JNIEnv *jni);
void scope_close(JNIEnv *jni, struct scope scope);
