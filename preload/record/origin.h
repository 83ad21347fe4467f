/* What gives a lock its name: its place in a module, the stack that made it, or its file. */
#pragma once

#include "record/locks.h"

struct origin {
    uint32_t id; /* 0 if the log has no room for it */
    bool is_global;
};

struct origin origin_look_up(struct thread *thread, struct lock_name name, uint32_t stack,
                             bool initialised);

INLINE uint64_t origin_cache_key(struct lock_name name, uint32_t stack, bool initialised)
{
    return (uint64_t)stack << 40 | (uint64_t)name.kind << 32 | name.traits << 24 |
           initialised << 16;
}

/* A program that makes locks fast makes them in few places, and at addresses that it used before,
 * which are then known not to be global. */
INLINE struct origin origin_of(struct thread *thread, struct lock_name name, struct caller caller,
                               bool initialised, bool may_be_global)
{
    uint32_t stack = thread_short_stack(thread, caller);
    uint64_t key = origin_cache_key(name, stack, initialised);
    uint64_t *cached = &thread->known_origins[stack % COUNT_OF(thread->known_origins)];
    if (LIKELY(!may_be_global && (*cached ^ key) - 1 < LOG_MAX_ORIGINS - 1))
        return (struct origin){*cached ^ key, false};
    struct origin origin = origin_look_up(thread, name, stack, initialised);
    if (!origin.is_global)
        *cached = key | origin.id;
    return origin;
}

/* Whether its locks are mutexes or read-write locks, which can be asked who holds them. */
bool origin_knows_owner(uint32_t id);

uint32_t origin_of_file(struct thread *thread, uint32_t path, struct caller caller);
