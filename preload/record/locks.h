/* The table of live locks, by address. An uncontended acquire only reads it. */
#pragma once

#include "record/thread.h"

enum { LOCKS_BITS = 17, LOCKS_ORIGIN_BITS = 16 };

struct lock_entry {
    uint64_t tag; /* address << LOCKS_ORIGIN_BITS | origin; an origin of 0 marks a dead lock */
    uint32_t waiters;
    uint32_t generation; /* of the address; odd if it is known not to be global */
};

extern HIDDEN struct lock_entry locks[1 << LOCKS_BITS];

enum lock_trait { LOCK_SHARED = 1 << 0, LOCK_ROBUST = 1 << 1 };

/* A lock as the host names it. */
struct lock_name {
    uintptr_t address;
    uint32_t kind; /* enum log_lock_kind */
    uint32_t traits;
};

/* A lock as the log names it. */
struct lock {
    uint64_t key;
    uint32_t entry;
    uint32_t origin; /* 0 if it cannot be recorded */
};

/* Locks that lie together share the table's cache lines and pages as they do the host's. */
INLINE uint32_t locks_home(uintptr_t address)
{
    return ((address >> 5) + (address >> (5 + LOCKS_BITS)) * 40503) % COUNT_OF(locks);
}

/* The lock's origin if `entry` is its entry, else a number above every origin. */
INLINE uint64_t locks_origin_at(uint32_t entry, uintptr_t address)
{
    return LOAD(locks[entry].tag) ^ address << LOCKS_ORIGIN_BITS;
}

INLINE uint32_t *locks_waiters(uint64_t key, uint32_t entry)
{
    if (UNLIKELY(log_lock_is_shared(key)))
        return &run.header->shared_waiters[key / 2 % LOG_SHARED_WAITERS];
    return &locks[entry].waiters;
}

/* Its origin is 0 if it is not a live lock. */
struct lock locks_find(struct lock_name name);

/* A lock not seen before is named after `caller`. */
struct lock locks_identify(struct thread *thread, struct lock_name name, struct caller caller);

/* These are called outside the recorder. */
void locks_create(struct lock_name name, struct caller caller);
void locks_destroy(uintptr_t address);
void locks_forget(uintptr_t start, uintptr_t end);
