/* The locks in a thread's hands, outermost first. The list lies in the log, so a reader sees it. */
#pragma once

#include "record/locks.h"

enum held_flag {
    HELD_LOGGED = (1 << 7) - 1, /* the bits of enum log_hold_flag */
    HELD_FOUGHT = 1 << 7,       /* somebody went to sleep on it while it coasted */
    HELD_TIMED = 1 << 8,        /* a sample: `weight` is set */
    HELD_NESTED = 1 << 9,       /* taken again: `depth` is set */
    HELD_MARKED = 1 << 10,      /* `mark` is set */
    HELD_PINNED = 1 << 11,
    HELD_CONTENDED = 1 << 12, /* wanted when it was taken: `waiters` is set */
    HELD_RESUMED = 1 << 13,   /* has been through a condition wait: `earlier_ns` is set */
    HELD_GONE = 1 << 14,      /* a hole, where a lock was released out of turn */
    HELD_COASTING = 1 << 15,  /* wanted, but not timed: `waiters` is set; see burst.h */
    HELD_NEEDS_CARE = LOG_HOLD_SINCE | LOG_HOLD_SUSPENDED | HELD_NESTED | HELD_COASTING,
};

/* The shim's view of struct log_held. An acquire fills in the first three words alone. */
struct held {
    uint64_t lock;
    uint64_t site;
    union {
        struct {
            uint16_t origin;
            uint16_t flags;
            uint32_t entry;
        };
        uint64_t identity;
    };
    uint64_t since_ns;
    uint64_t earlier_ns;
    uint64_t mark;
    uint32_t weight, depth, waiters, unused;
};

enum { HELD_FIRST_SIZE = 16 * sizeof(struct held) };

void held_start(struct thread *thread);
void held_clear(struct thread *thread);

/* Needs room. The entry is claimed before it is filled, so a signal handler cannot take it too. */
INLINE struct held *held_push(struct thread *thread, struct lock lock, uint64_t site,
                              unsigned flags)
{
    struct held *held = thread->held_top;
    thread->held_top = held + 1;
    IN_ORDER();
    held->site = site;
    held->identity = lock.origin | (uint64_t)flags << 16 | (uint64_t)lock.entry << 32;
    PUBLISH(held->lock, lock.key);
    return held;
}

INLINE void held_pop(struct thread *thread, struct held *top)
{
    STORE(top->lock, 0);
    IN_ORDER();
    thread->held_top = top;
}

INLINE struct held *held_find(const struct thread *thread, uint64_t key)
{
    for (struct held *held = thread->held_top; held > thread->held_floor;) {
        if ((--held)->lock == key)
            return held;
    }
    return NULL;
}

/* The innermost hold if it is of that lock, else NULL. */
INLINE struct held *held_innermost(const struct thread *thread, uint64_t key)
{
    struct held *top = thread->held_top;
    return top != thread->held_floor && top[-1].lock == key ? top - 1 : NULL;
}

/* Takes back one re-entry. False if there is none, so that the hold itself ends. */
INLINE bool held_unnest(struct held *held)
{
    if (!(held->flags & HELD_NESTED))
        return false;
    if (--held->depth == 0)
        held->flags &= ~HELD_NESTED;
    return true;
}

INLINE bool held_is_active(const struct held *held)
{
    return held->lock && !(held->flags & LOG_HOLD_SUSPENDED);
}

bool held_make_room(struct thread *thread);
void held_remove(struct thread *thread, struct held *held);
/* Removes the entry under the top one, which must be as an acquire left it. */
void held_remove_second(struct thread *thread);

/* These forget holds that the lock itself says are over. The first is for a lock that the host is
 * passing right now, and returns whether the hold stands. */
bool held_confirm(struct thread *thread, struct held *held);
void held_confirm_all(struct thread *thread);

/* Another thread's hold of the lock, which `remove` also takes from it. Returns that thread's id,
 * or 0 if nobody is known to hold it. */
uint32_t held_find_elsewhere(const struct thread *thread, uint64_t key, bool remove,
                             struct held *copy);

/* The stack that took it, which is one frame if it was taken on the hot path. */
uint32_t held_stack(struct thread *thread, struct held *held);

/* id << 16 | the polls made under it */
uint64_t held_mark(struct thread *thread, struct held *held);
void held_count_poll(struct thread *thread);

/* Those for a record, confirmed, with their stacks defined and their marks set. */
struct held_list {
    size_t count;
    struct held *held[LOG_MAX_LISTED_HOLDS];
};

struct held_list held_list(struct thread *thread);
uint8_t *held_put(uint8_t *at, const struct held *held, uint64_t mark);
uint8_t *held_put_list(uint8_t *at, const struct held_list *list, bool with_marks);
