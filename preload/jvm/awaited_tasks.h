/* Finds the threads that wait for a task which only a stalled executor can finish. */
#pragma once

#include "jvm/threads.h"

/* For the watchdog. `threads` is the list of all. */
void awaited_tasks_find(JNIEnv *jni, struct thread *thread, const struct java_thread *threads);
