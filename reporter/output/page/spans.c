#include "output/page/spans.h"

#include "output/numbering.h"
#include "profile/profile.h"

enum { MOST_STEPS = 10000, FEWEST_STEPS = 80, SPAN_BUDGET = 12000 };

/* 1, 2, 10, 20, 100...: each step is a whole number of the one before. */
static uint64_t longer_step(uint64_t step_ns)
{
    uint64_t leading = step_ns;
    while (leading >= 10)
        leading /= 10;
    return step_ns * (leading == 1 ? 2 : 5);
}

static struct spans spans_with_step(uint64_t end_ns, uint64_t step_ns)
{
    return (struct spans){g_array_new(FALSE, FALSE, sizeof(struct span)),
                          g_hash_table_new(numbering_pair_hash, NULL), step_ns, end_ns};
}

struct spans spans_new(uint64_t end_ns)
{
    uint64_t step_ns = 1;
    while (end_ns / step_ns > MOST_STEPS)
        step_ns = longer_step(step_ns);
    return spans_with_step(end_ns, step_ns);
}

void spans_clear(struct spans *spans)
{
    g_array_unref(spans->list);
    g_hash_table_unref(spans->in_step);
}

void spans_add(struct spans *spans, struct span span)
{
    uint64_t step = span.start_ns / spans->step_ns;
    uint64_t step_start_ns = step * spans->step_ns;
    uint64_t step_end_ns = MIN(step_start_ns + spans->step_ns, spans->end_ns);
    if (span.start_ns + span.length_ns <= step_end_ns) {
        void *key = numbering_pair_key(span.row, step);
        guint position = GPOINTER_TO_UINT(g_hash_table_lookup(spans->in_step, key));
        if (position) {
            struct span *merged = &g_array_index(spans->list, struct span, position - 1);
            merged->start_ns = step_start_ns;
            merged->length_ns = step_end_ns - step_start_ns;
            merged->ns += span.ns;
            merged->count += span.count;
            return;
        }
        g_hash_table_insert(spans->in_step, key, GUINT_TO_POINTER(spans->list->len + 1));
    }
    g_array_append_val(spans->list, span);
}

static size_t total_length(const struct spans *tables, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += tables[i].list->len;
    return total;
}

void spans_shrink(struct spans *tables, size_t count)
{
    while (total_length(tables, count) > SPAN_BUDGET &&
           tables->end_ns / longer_step(tables->step_ns) >= FEWEST_STEPS) {
        for (struct spans *fine = tables; fine < tables + count; fine++) {
            struct spans coarse = spans_with_step(fine->end_ns, longer_step(fine->step_ns));
            EACH_VALUE (const struct span, span, fine->list)
                spans_add(&coarse, *span);
            spans_clear(fine);
            *fine = coarse;
        }
    }
}
