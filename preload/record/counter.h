/* A thread's word for each origin. It counts acquisitions exactly, by counting down to the next
 * hold that is to be timed. How far depends on how much of the thread's time the timing takes. */
#pragma once

#include "record/thread.h"

enum { COUNTER_FIRST_SIZE = 128 * sizeof(uint64_t), COUNTDOWN = (1 << LOG_COUNTDOWN_BITS) - 1 };

void counter_start(struct thread *thread);
void counter_flush(struct thread *thread);

/* Whether the next hold may go untimed. Any `origin` may be asked, outside the recorder too. */
INLINE bool counter_may_skip(const struct thread *thread, uint64_t origin)
{
    return origin < thread->counter_count && thread->counters[origin] & COUNTDOWN;
}

INLINE void counter_skip(struct thread *thread, uint64_t origin)
{
    STORE(thread->counters[origin], thread->counters[origin] - 1);
}

bool counter_grow(struct thread *thread, uint32_t index);

INLINE void counter_add(struct thread *thread, uint32_t index)
{
    if (LIKELY(index < thread->counter_count) || counter_grow(thread, index))
        STORE(thread->counters[index], thread->counters[index] + (1 << LOG_GRANTED_SHIFT));
}

/* Counts a timed hold, and returns how many holds it stands for. */
uint32_t counter_sample(struct thread *thread, uint32_t origin, uint64_t now_ns);

/* Times the origin's next holds. */
void counter_watch(struct thread *thread, uint32_t origin);
