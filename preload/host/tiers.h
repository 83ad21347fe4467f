/* A hash table of words that fills a small part of itself first, then larger ones. A page's first
 * touch costs microseconds, and a plain table would have a new page for nearly every entry of a
 * small program. Words are never removed, so a bucket with an empty one ends a search. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { TIERS = 3, TIER_GROWTH_BITS = 3, TIER_BUCKET = 8, TIER_PLACES = TIERS * TIER_BUCKET };

/* The places for `hash`, in the order to try them. `size` is a power of two. */
static inline uint64_t *tiers_place(uint64_t *table, size_t size, uint64_t hash, size_t step)
{
    size_t tier_size = size >> (TIERS - 1 - step / TIER_BUCKET) * TIER_GROWTH_BITS;
    return &table[(hash * TIER_BUCKET & (tier_size - 1)) + step % TIER_BUCKET];
}

/* The one to overwrite when all are taken. */
static inline uint64_t *tiers_victim(uint64_t *table, size_t size, uint64_t hash, size_t choice)
{
    return tiers_place(table, size, hash, TIER_PLACES - 1 - choice % TIER_BUCKET);
}
