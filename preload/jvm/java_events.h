/* Java's waits and blocks, from start to end. A waiter takes its stack before it sleeps, as in
 * native code. A block takes it afterwards, and only if it was slow, since a Java stack costs
 * microseconds; the watchdog takes it for a block that goes on. All are called in the recorder. */
#pragma once

#include "jvm/java_stacks.h"
#include "jvm/threads.h"

/* Shows the call in the thread's slot. `since_ns` is set here if it is 0. */
void java_events_begin(struct thread *thread, struct java_thread *self,
                       const struct log_activity *activity, struct caller caller);
/* Forgets it. */
void java_events_cancel(struct thread *thread, struct java_thread *self);
void java_events_end(struct thread *thread, struct java_thread *self, bool gave_up);

/* A virtual thread's wait for a lock, which takes no carrier. */
void java_events_begin_virtual(JNIEnv *jni, jthread object, struct log_activity wait,
                               jobject monitor);
void java_events_end_virtual(struct thread *thread, struct java_thread *waiter, bool gave_up);

/* A finished block. `place` tells apart the idle calls of one thread, and is 0 for others. */
void java_events_block(struct thread *thread, struct java_thread *self, struct log_activity *block,
                       uint64_t end_ns, uintptr_t place);

/* Completes a call with what its stack shows. */
void java_events_refine(struct thread *thread, const struct java_thread *sleeper,
                        struct log_activity *activity, struct java_stack stack);

/* Tells the waiters of each monitor who has had it since then. */
void java_events_show_holds(struct thread *thread, uint32_t holder, const struct java_holds *holds,
                            uint32_t stack, uint64_t since_ns);
void java_events_drop_hold(struct java_holds *holds, uint64_t lock);
