/* When a table's rows happened, in a size that does not grow with the number of events.
 *
 * The run is cut into steps. A row's events that lie within one step become one span, so the totals
 * of any range of whole steps stay exact. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct span {
    uint64_t row;
    uint64_t start_ns;
    uint64_t length_ns;
    uint64_t ns;
    uint64_t count;
};

struct spans {
    GArray *list;        /* struct span */
    GHashTable *in_step; /* a row and a step -> the span's position + 1 */
    uint64_t step_ns;
    uint64_t end_ns;
};

struct spans spans_new(uint64_t end_ns);
void spans_clear(struct spans *spans);
void spans_add(struct spans *spans, struct span span);
/* Lengthens the steps of all the tables alike, until they are small enough for a page. */
void spans_shrink(struct spans *tables, size_t count);
