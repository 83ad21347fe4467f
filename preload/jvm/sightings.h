/* Writes down what only another thread can find out about one that is stuck: its stack, its
 * monitors, and which locks and tasks others are waiting behind it for. */
#pragma once

#include "jvm/threads.h"

/* A thread's stack and monitors, if it is still in that call. Call these in a scope. */
void sightings_of_call(JNIEnv *jni, struct thread *thread, const struct java_thread *seen,
                       struct log_activity activity);
/* A carrier's look at itself, when its virtual thread is about to block it. Returns false if that
 * is no pin, but the JDK's own doing. */
bool sightings_of_own_pin(struct thread *thread, struct java_thread *self, jthread virtual_thread);
/* Who holds the lock that `waiter` wants. `may_pause` allows stopping the JVM to ask. `is_stuck`
 * also puts it in the thread dump. */
void sightings_of_holder(JNIEnv *jni, struct thread *thread, struct java_thread *waiter,
                         const struct log_activity *wait, bool may_pause, bool is_stuck);
/* The task that a thread has awaited since then is in the hands of the pool with this queue. */
void sightings_of_task(struct thread *thread, uint32_t waiter, uint64_t since_ns, uint64_t queue);
/* Of no thread: shows that the process still lived, should it be killed unseen. */
void sightings_of_time(struct thread *thread);
