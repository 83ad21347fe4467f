/* Holds that others waited behind. Short ones that the same waiters sat through make one record.
 *
 * Such a burst goes on only while a waiter that was woken has yet to run, and timing each of its
 * holds would slow the very lock that is being measured. So once a mutex's burst is steady, the
 * thread coasts: it takes the next few holds at the same place to be like the earlier ones. A hold
 * that anyone runs into is always timed. */
#pragma once

#include "record/held.h"
#include "record/waiters.h"

/* `waiters` is the lock's word at the release. `release_site` is 0 if it may not coast. */
void burst_add(struct thread *thread, struct held *hold, uint64_t end_ns, uint32_t waiters,
               uint32_t release_stack, uint64_t release_site);
void burst_flush(struct thread *thread);

/* When a hold that was meant to coast, and could not, is best taken to have begun. */
uint64_t burst_guess_start(const struct thread *thread, const struct held *hold, uint64_t end_ns,
                           uint32_t waiters);

/* The last two are called outside the recorder. */
INLINE bool burst_begin_coasting(struct thread *thread, struct held *held, uint32_t waiters)
{
    if (!thread->coast.holds_left || waiters != thread->burst_waiters ||
        held->site != thread->coast.acquire_site || held->lock != thread->slot->burst.lock)
        return false;
    held->waiters = waiters;
    held->flags |= HELD_COASTING;
    return true;
}

/* For the innermost hold. `has_sleepers` is the mutex's own word on whether anyone went to sleep
 * during it. */
INLINE bool burst_end_coasting(struct thread *thread, struct held *top, const void *site,
                               bool has_sleepers)
{
    struct coast *coast = &thread->coast;
    if (!coast->holds_left || (top->flags & HELD_NEEDS_CARE) != HELD_COASTING)
        return false;
    if (has_sleepers) {
        top->flags |= HELD_FOUGHT;
        return false;
    }
    if (LOAD(locks[top->entry].waiters) != thread->burst_waiters ||
        (uintptr_t)site != coast->release_site)
        return false;
    held_pop(thread, top);
    struct log_burst *burst = &thread->slot->burst;
    coast->holds_left--;
    burst->span_ns += coast->period_ns;
    IN_ORDER();
    burst->held_ns += coast->held_ns;
    burst->count++;
    return true;
}
