/* Picks, for each row, the peer or stack that took most of its time. */
#pragma once

#include "analysis/pair_map.h"

struct lead {
    uint64_t total_ns;
};

/* `totals` has records of struct lead, and serves one field of the rows. Adds to the time that
 * `value` has in `row`, and returns whichever of it and `leader` now has more. */
static inline const void *leader_after(struct pair_map *totals, const void *row, const void *leader,
                                       const void *value, uint64_t duration_ns)
{
    struct lead *challenger = pair_map_get(totals, row, value);
    challenger->total_ns += duration_ns;
    if (value == leader)
        return leader;
    const struct lead *lead = pair_map_find(totals, row, leader);
    return lead && lead->total_ns >= challenger->total_ns ? leader : value;
}
