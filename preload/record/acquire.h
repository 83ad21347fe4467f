/* Taking a lock. The hot path is inline, and runs outside the recorder:
 *
 *     acquire_is_quick, the real try, acquire_quickly
 *
 * All else goes through the slow one, whose steps each enter and leave it:
 *
 *     acquire_begin, perhaps the real try, perhaps acquire_wait and the real call, acquire_end
 */
#pragma once

#include "record/counter.h"
#include "record/order.h"
#include "record/waiters.h"

/* `flags` are LOG_HOLD_READ and LOG_HOLD_TRIED. */
INLINE bool acquire_is_quick(struct thread *thread, uintptr_t address, unsigned flags,
                             struct lock *lock)
{
    uint32_t entry = locks_home(address);
    uint64_t origin = locks_origin_at(entry, address);
    if (UNLIKELY(origin >= LOG_MAX_ORIGINS))
        origin = locks_origin_at(entry ^= 1, address);
    if (UNLIKELY(!counter_may_skip(thread, origin)))
        return false;
    *lock = (struct lock){address, entry, origin};
    if (LIKELY(thread->held_top == thread->held_floor))
        return true;
    return thread->held_top < thread->held_limit &&
           (flags & LOG_HOLD_TRIED || order_is_known(thread, *lock, flags)) &&
           !(flags & LOG_HOLD_READ && held_find(thread, address));
}

/* Notes when a hold began that others are waiting behind already. Returns 0. */
int acquire_stamp(struct thread *thread, struct held *held);

/* Returns 0, for the hook to pass on. */
INLINE int acquire_quickly(struct thread *thread, struct lock lock, const void *site,
                           unsigned flags)
{
    counter_skip(thread, lock.origin);
    if (flags & LOG_HOLD_TRIED)
        thread->failed_tries = 0;
    struct held *held = held_push(thread, lock, (uintptr_t)site, flags);
    if (UNLIKELY(LOAD(locks[lock.entry].waiters) & WAITERS_WANTED))
        return acquire_stamp(thread, held);
    return 0;
}

/* After the real call has let the thread take again what it holds. Returns 0. */
int acquire_again(struct held *held);

struct acquire {
    struct thread *thread; /* NULL if it is not being recorded */
    struct caller caller;
    struct lock lock;
    uint32_t stack;
    uint16_t call;
    uint16_t flags;
    bool is_reentry;
    bool shows_activity;
    uint32_t *waiters; /* set while it waits */
    struct log_activity wait;
};

enum acquire_outcome {
    ACQUIRE_TAKEN,
    ACQUIRE_INHERITED, /* from a robust lock's dead owner */
    ACQUIRE_GAVE_UP,
    ACQUIRE_REFUSED, /* at once: a failed try, or a call that made no sense */
};

void acquire_begin(struct acquire *acquire, struct lock_name name, enum call call, unsigned flags,
                   struct caller caller);
/* The same from inside the recorder, which it leaves. */
void acquire_begin_known(struct acquire *acquire, struct thread *thread, struct lock lock,
                         enum call call, unsigned flags, struct caller caller);

/* `wanted` is the lock in the way. `flags` are LOG_TIMED and LOG_UNSURE. */
void acquire_wait(struct acquire *acquire, struct lock wanted, unsigned flags, uint32_t owner_tid);

void acquire_end(struct acquire *acquire, enum acquire_outcome outcome);
