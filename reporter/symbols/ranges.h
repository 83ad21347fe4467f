/* An index from addresses to whatever covers them: symbols, compile units, functions. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct range {
    uint64_t start;
    uint64_t end;
    uint64_t value;
    uint64_t reach; /* the highest `end` of this range and those sorted before it */
};

GArray *ranges_new(void);
void ranges_add(GArray *ranges, uint64_t start, uint64_t end, uint64_t value);
/* Call it after adding. Ranges with one start keep their order. */
void ranges_sort(GArray *ranges);

/* Of the ranges that hold `address`, the last in sorted order; or NULL. */
const struct range *ranges_find(const GArray *ranges, uint64_t address);
/* The same among those before `range`. */
const struct range *ranges_find_before(const GArray *ranges, const struct range *range,
                                       uint64_t address);
