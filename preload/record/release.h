/* Letting go of a lock. Either release_quickly does it all, or release_begin comes before the real
 * call and release_end after it, when the lock may be gone. All are called outside the recorder. */
#pragma once

#include "record/held.h"
#include "record/waiters.h"

INLINE bool release_is_plain(const struct held *held, uintptr_t address)
{
    return LIKELY(held->lock == address) && LIKELY(!(held->flags & HELD_NEEDS_CARE)) &&
           LIKELY(!(LOAD(locks[held->entry].waiters) & WAITERS_WANTED));
}

INLINE bool release_quickly(uintptr_t address)
{
    struct thread *thread = thread_self;
    if (UNLIKELY(thread->held_top == thread->held_floor))
        return false;
    struct held *top = thread->held_top - 1;
    if (UNLIKELY(!release_is_plain(top, address)))
        return false;
    held_pop(thread, top);
    return true;
}

/* The same for the lock under the innermost one, as in hand-over-hand locking. */
INLINE bool release_out_of_turn(uintptr_t address)
{
    struct thread *thread = thread_self;
    if (thread->held_top - thread->held_floor < 2)
        return false;
    struct held *top = thread->held_top - 1;
    if (!release_is_plain(top - 1, address) || !top->lock ||
        top->flags & ~(LOG_HOLD_READ | LOG_HOLD_TRIED) || !thread_enter_known())
        return false;
    held_remove_second(thread);
    thread_leave(thread);
    return true;
}

/* What to make of a lock that the thread is not known to hold. */
enum release_doubt {
    RELEASE_CHECKED,  /* the real call will refuse, if it is wrong */
    RELEASE_FREE,     /* nobody holds it */
    RELEASE_TAKEN,    /* somebody does, perhaps another thread */
    RELEASE_BY_ANYONE /* any thread may release it */
};

struct release {
    struct thread *thread; /* NULL if there is nothing more to record */
    struct held hold;
    uint64_t end_ns;
    uint32_t waiters;
    bool is_event;
    bool may_coast; /* set by a hook that calls burst_end_coasting */
};

void release_begin(struct release *release, struct lock_name name, enum release_doubt doubt,
                   struct caller caller);
void release_end(struct release *release, struct caller caller);

/* The rest are called inside the recorder. */
void release_begin_known(struct release *release, struct thread *thread, struct lock lock,
                         enum release_doubt doubt, struct caller caller);
void release_record(struct release *release, struct caller caller);

/* A condition wait lets go of its mutex, and takes it back. */
void release_suspend(struct thread *thread, struct held *held, uint64_t now_ns, uint32_t stack);
void release_resume(struct held *held, uint64_t now_ns);
