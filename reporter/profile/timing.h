/* A set of durations: totals, and a histogram that gives percentiles within 2%. */
#pragma once

#include <stdint.h>

/* A figure that the source does not reveal (a JVM's uncontended acquisitions): null, never zero. */
#define FIGURE_UNKNOWN UINT64_MAX

/* At most 1/64 of its values wide, so total_ns / count stands for them all. */
struct timing_bucket {
    uint32_t index;
    uint64_t count;
    uint64_t total_ns;
};

/* All zero is an empty one. One read from saved JSON has the five figures and no buckets. */
struct timing {
    uint64_t count;
    uint64_t total_ns;
    uint64_t max_ns;
    uint64_t p50_ns; /* these two are set by timing_finish */
    uint64_t p99_ns;
    struct timing_bucket *buckets; /* those in use, shortest first */
    uint32_t bucket_count;
};

void timing_add(struct timing *timing, uint64_t duration_ns);
/* Adds `count` durations that are all close to their mean. */
void timing_add_many(struct timing *timing, uint64_t count, uint64_t total_ns, uint64_t max_ns);
void timing_merge(struct timing *timing, const struct timing *other);
void timing_finish(struct timing *timing);
void timing_clear(struct timing *timing);
