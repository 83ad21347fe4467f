/* Which pool a thread works for. */
#pragma once

#include "jvm/jvm.h"

struct employment {
    uint64_t queue; /* 0: none that is known */
    jobject worker; /* its ThreadPoolExecutor$Worker, or NULL */
    bool is_carrier;
    bool is_full; /* with this thread, the pool has all that it may have */
};

/* For a thread that is starting. Call it in a scope. */
struct employment executors_employment(JNIEnv *jni, jthread thread);

jobject executors_pool_of(JNIEnv *jni, jobject worker);
/* How many workers it has, if it may start no more; else 0. */
jint executors_full_size(JNIEnv *jni, jobject pool);
