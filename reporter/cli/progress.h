/* A line on standard error that shows how far long work has come. Only a terminal gets one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct progress {
    bool enabled;
    bool shown;
    int64_t due_us; /* when to draw next */
};

struct progress progress_start(void);
/* `context` is a struct progress. A `total` of 0 is unknown. */
void progress_show(void *context, const char *step, uint64_t done, uint64_t total);
void progress_clear(struct progress *progress);
