/* The orders in which locks are taken. Each is logged by the first two threads that use it. */
#pragma once

#include "record/held.h"

INLINE uint32_t *order_cache_for(struct thread *thread, uint64_t print)
{
    return &thread->known_orders[print >> (64 - ORDER_CACHE_BITS)];
}

INLINE uint32_t order_check_bits(uint64_t print)
{
    return print >> 24;
}

INLINE bool order_is_cached(struct thread *thread, uint64_t print)
{
    return *order_cache_for(thread, print) == order_check_bits(print);
}

/* Stands for these very locks, in this order. */
INLINE uint64_t order_print(const struct thread *thread, struct lock lock, unsigned flags)
{
    uint64_t print = lock.key + ((uint64_t)LOAD(locks[lock.entry].generation) << 48) + flags;
    const struct held *held = thread->held_floor;
    do
        print = print * HASH_MULTIPLIER ^ (held->lock + (held->flags & LOG_HOLD_READ));
    while (++held < thread->held_top);
    return print * HASH_MULTIPLIER;
}

/* Stands for any locks of the innermost two origins. */
INLINE uint64_t order_pair_print(const struct thread *thread, struct lock lock)
{
    return ((uint64_t)thread->held_top[-1].origin << 16 | lock.origin) * HASH_MULTIPLIER;
}

/* The thread holds something. It may be asked outside the recorder. */
INLINE bool order_is_known(struct thread *thread, struct lock lock, unsigned flags)
{
    return thread->held_top - thread->held_floor >= LOG_MAX_LISTED_HOLDS ||
           order_is_cached(thread, order_print(thread, lock, flags)) ||
           order_is_cached(thread, order_pair_print(thread, lock));
}

void order_learn(struct thread *thread, struct lock lock, unsigned flags, struct caller caller);
