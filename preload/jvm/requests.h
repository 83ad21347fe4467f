/* A thread's request for a java.util.concurrent lock, which can take several parks. `current` is
 * the thread that asks, and may be a virtual one that `self` carries. */
#pragma once

#include "jvm/java_locks.h"
#include "jvm/threads.h"

/* The wait that is about to begin, or to go on. */
struct log_activity requests_describe(struct thread *thread, struct java_thread *self,
                                      jthread current, jobject blocker, struct java_lock lock);
void requests_note_woken(struct java_thread *self, jthread current, jobject blocker,
                         const struct log_activity *wait);
