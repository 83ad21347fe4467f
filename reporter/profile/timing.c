#include "profile/timing.h"

#include <glib.h>
#include <string.h>

enum { FINE_BITS = 6 };

/* Exact up to 128 ns, then 64 buckets for each doubling. */
static uint32_t bucket_index(uint64_t ns)
{
    if (ns < 2 << FINE_BITS)
        return (uint32_t)ns;
    unsigned shift = 63 - __builtin_clzll(ns) - FINE_BITS;
    return (shift << FINE_BITS) + (uint32_t)(ns >> shift);
}

static uint32_t position_of(const struct timing *timing, uint32_t index)
{
    uint32_t low = 0, size = timing->bucket_count;
    if (size == 0)
        return 0;
    /* With many values, the buckets around the middle have no gaps. */
    uint32_t guess = size / 2 + index - timing->buckets[size / 2].index;
    if (guess < size && timing->buckets[guess].index == index)
        return guess;
    while (size > 1) {
        uint32_t half = size / 2;
        low += timing->buckets[low + half - 1].index < index ? half : 0;
        size -= half;
    }
    return low + (timing->buckets[low].index < index);
}

static struct timing_bucket *bucket_for(struct timing *timing, uint32_t index)
{
    uint32_t at = position_of(timing, index), count = timing->bucket_count;
    if (at < count && timing->buckets[at].index == index)
        return &timing->buckets[at];
    if ((count & (count - 1)) == 0) /* the capacity is the next power of two */
        timing->buckets = g_renew(struct timing_bucket, timing->buckets, count ? 2 * count : 1);
    memmove(&timing->buckets[at + 1], &timing->buckets[at], (count - at) * sizeof *timing->buckets);
    timing->buckets[at] = (struct timing_bucket){.index = index};
    timing->bucket_count++;
    return &timing->buckets[at];
}

static void add_to_bucket(struct timing *timing, uint32_t index, uint64_t count, uint64_t total_ns)
{
    struct timing_bucket *bucket = bucket_for(timing, index);
    bucket->count += count;
    bucket->total_ns += total_ns;
}

static void add_to_totals(struct timing *timing, uint64_t count, uint64_t total_ns, uint64_t max_ns)
{
    timing->count += count;
    timing->total_ns += total_ns;
    timing->max_ns = MAX(timing->max_ns, max_ns);
}

void timing_add(struct timing *timing, uint64_t duration_ns)
{
    add_to_totals(timing, 1, duration_ns, duration_ns);
    add_to_bucket(timing, bucket_index(duration_ns), 1, duration_ns);
}

void timing_add_many(struct timing *timing, uint64_t count, uint64_t total_ns, uint64_t max_ns)
{
    if (count == 0)
        return;
    add_to_totals(timing, count, total_ns, max_ns);
    add_to_bucket(timing, bucket_index(total_ns / count), count, total_ns);
}

void timing_merge(struct timing *timing, const struct timing *other)
{
    add_to_totals(timing, other->count, other->total_ns, other->max_ns);
    for (uint32_t i = 0; i < other->bucket_count; i++) {
        const struct timing_bucket *bucket = &other->buckets[i];
        add_to_bucket(timing, bucket->index, bucket->count, bucket->total_ns);
    }
}

/* By nearest rank. */
static uint64_t percentile(const struct timing *timing, unsigned percent)
{
    uint64_t rank = (uint64_t)(((unsigned __int128)timing->count * percent + 99) / 100), seen = 0;
    for (uint32_t i = 0; rank < timing->count && i < timing->bucket_count; i++) {
        const struct timing_bucket *bucket = &timing->buckets[i];
        seen += bucket->count;
        if (seen >= rank && bucket->count > 0)
            return MIN(bucket->total_ns / bucket->count, timing->max_ns);
    }
    return timing->max_ns;
}

void timing_finish(struct timing *timing)
{
    if (timing->bucket_count == 0)
        return;
    timing->p50_ns = percentile(timing, 50);
    timing->p99_ns = percentile(timing, 99);
}

void timing_clear(struct timing *timing)
{
    g_free(timing->buckets);
    *timing = (struct timing){0};
}
