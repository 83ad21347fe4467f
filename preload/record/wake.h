/* Tells those who sleep on a condition, semaphore or futex who woke them. */
#pragma once

#include "record/event.h"

/* `mutex_waiters` is the waiters word of a condition's mutex, or NULL. Returns when the object was
 * last woken if others sleep on it with another mutex, else UINT64_MAX. */
uint64_t wake_start_sleeping(struct thread *thread, const struct log_activity *block,
                             uint32_t *mutex_waiters);

struct waker wake_stop_sleeping(struct thread *thread, uint64_t since_ns, bool gave_up);

/* Called outside the recorder, before the real call, after which the object may be gone. */
void wake_sleepers(uintptr_t object, enum call call, uint32_t count, struct caller caller);
/* Outside it too: a post went to a thread that never slept, so one sleeper needs another. */
void wake_take_back(uintptr_t object);
