/* A small bar chart of durations. All share one logarithmic axis, so that rows can be compared. */
#include <math.h>

#include "output/page/page.h"

/* Two bars to a decade, from 10 ns to 100 s. */
enum { FIRST_DECADE = 1, BARS = 20, BAR_WIDTH = 6, BAR_HEIGHT = 20, AXIS_HEIGHT = 12 };

static int bar_of(double ns)
{
    return CLAMP((int)(2 * (log10(MAX(ns, 1)) - FIRST_DECADE)), 0, BARS - 1);
}

void page_write_histogram(FILE *file, const struct timing *timing)
{
    uint64_t counts[BARS] = {0}, most = 0;
    for (uint32_t i = 0; i < timing->bucket_count; i++) {
        const struct timing_bucket *bucket = &timing->buckets[i];
        uint64_t *count = &counts[bar_of((double)bucket->total_ns / (double)bucket->count)];
        *count += bucket->count;
        most = MAX(most, *count);
    }
    if (!most)
        return;
    markup(file,
           "<svg class=\"histogram\" width=\"%d\" height=\"%d\" font-size=\"9\"><title>median %s, "
           "p99 %s, longest %s</title><path fill=\"#1f5fb0\" d=\"",
           BARS * BAR_WIDTH, BAR_HEIGHT + AXIS_HEIGHT, DURATION(timing->p50_ns),
           DURATION(timing->p99_ns), DURATION(timing->max_ns));
    for (int bar = 0; bar < BARS; bar++) {
        /* A square root keeps the rare long ones visible. */
        int height = (int)ceil(BAR_HEIGHT * sqrt((double)counts[bar] / (double)most));
        if (height)
            fprintf(file, "M%d %dv-%dh%dv%dz", bar * BAR_WIDTH, BAR_HEIGHT, height, BAR_WIDTH - 1,
                    height);
    }
    int us = bar_of(1e3) * BAR_WIDTH, ms = bar_of(1e6) * BAR_WIDTH, s = bar_of(1e9) * BAR_WIDTH;
    fprintf(file,
            "\"/><path class=\"axis\" stroke=\"#999\" d=\"M0 %d.5h%dM%d.5 %dv4m%d 0v-4m%d 0v4\"/>"
            "<text y=\"%d\" x=\"%d\">us<tspan x=\"%d\">ms</tspan><tspan x=\"%d\">s</tspan></text>"
            "</svg>",
            BAR_HEIGHT, BARS * BAR_WIDTH, us, BAR_HEIGHT, ms - us, s - ms,
            BAR_HEIGHT + AXIS_HEIGHT - 2, us + 2, ms + 2, s + 2);
}
