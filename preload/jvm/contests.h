/* Who holds each Java lock while it has waiters. The JVM reports no uncontended acquire and no
 * release of a monitor, so holds are pieced together from what is seen: a waiter that gets the
 * lock, a holder that blocks or wakes a waiter, and the watchdog's samples. Time for which nobody
 * was seen gets no record. */
#pragma once

#include "record/thread.h"

struct holder {
    uint32_t thread;
    uint32_t acquired_at; /* stacks; 0 if unknown */
    uint32_t seen_at;
    uint32_t flags; /* LOG_HOLD_READ */
};

struct contest {
    uint64_t lock;
    uint32_t origin;
    uint32_t waiters;
    uint64_t since_ns;    /* the start of the time that no record covers; 0 while it is free */
    struct holder holder; /* `thread` is 0 if it is not known */
    uint64_t sampled_ns;
};

extern HIDDEN uint32_t contests_open_count;

/* Whether any lock has waiters. */
INLINE bool contests_exist(void)
{
    return LOAD(contests_open_count);
}

/* Its `waiters` are 0 if it has none. */
struct contest contests_peek(uint64_t lock);

void contests_join(uint64_t lock, uint32_t origin, uint64_t now_ns);
/* `entrant` is the waiter if it has the lock now, or will try for it. */
void contests_leave(struct thread *thread, uint64_t lock, struct holder entrant, uint64_t now_ns);

/* `holder` has the lock, and has had it at least since `since_ns`. */
void contests_see(struct thread *thread, uint64_t lock, struct holder holder, uint64_t since_ns);
void contests_release(struct thread *thread, uint64_t lock, struct holder holder, uint64_t now_ns);

/* Returns false if the lock has been sampled since `pass_ns`. */
bool contests_claim_sample(uint64_t lock, uint64_t pass_ns);
