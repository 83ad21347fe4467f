#include "symbols/ranges.h"

#include "symbols/bisect.h"

GArray *ranges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct range));
}

void ranges_add(GArray *ranges, uint64_t start, uint64_t end, uint64_t value)
{
    struct range range = {.start = start, .end = end, .value = value};
    if (start < end)
        g_array_append_val(ranges, range);
}

static int compare_starts(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

void ranges_sort(GArray *ranges)
{
    g_array_sort(ranges, compare_starts);
    uint64_t reach = 0;
    for (guint i = 0; i < ranges->len; i++) {
        struct range *range = &g_array_index(ranges, struct range, i);
        range->reach = reach = MAX(reach, range->end);
    }
}

static const struct range *find_among_first(const GArray *ranges, size_t count, uint64_t address)
{
    while (count-- > 0) {
        const struct range *range = &g_array_index(ranges, struct range, count);
        if (range->reach <= address)
            break;
        if (address < range->end)
            return range;
    }
    return NULL;
}

const struct range *ranges_find(const GArray *ranges, uint64_t address)
{
    size_t low = BISECT(ranges->len, i, g_array_index(ranges, struct range, i).start <= address);
    return find_among_first(ranges, low, address);
}

const struct range *ranges_find_before(const GArray *ranges, const struct range *range,
                                       uint64_t address)
{
    return find_among_first(ranges, range - &g_array_index(ranges, struct range, 0), address);
}
