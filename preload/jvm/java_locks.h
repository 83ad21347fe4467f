/* Gives monitors, and the objects that threads park on, their keys and origins. */
#pragma once

#include "jvm/jvm.h"

struct java_lock {
    uint64_t key;
    uint32_t origin; /* 0 for a blocker that is no lock */
    enum call call;  /* that sleeps on it */
};

struct java_lock java_locks_monitor(JNIEnv *jni, struct thread *thread, jobject object);
/* `blocker` may be NULL. */
struct java_lock java_locks_blocker(JNIEnv *jni, struct thread *thread, jobject blocker);

/* Who holds a blocker that is a lock, or NULL. Of a lock's readers only the first is known. */
jthread java_locks_owner(JNIEnv *jni, jobject blocker, bool *is_reader);
/* Identifies the first request in a blocker's queue, or is 0. */
uint32_t java_locks_first_request(JNIEnv *jni, jobject blocker);
