#include "cli/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

enum { QUIET_US = 500000, REDRAW_US = 100000 };

#define ERASE_LINE "\r\033[K"

struct progress progress_start(void)
{
    return (struct progress){
        .enabled = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
        .due_us = g_get_monotonic_time() + QUIET_US,
    };
}

void progress_show(void *context, const char *step, uint64_t done, uint64_t total)
{
    struct progress *progress = context;
    if (!progress->enabled || g_get_monotonic_time() < progress->due_us)
        return;
    progress->due_us = g_get_monotonic_time() + REDRAW_US;
    progress->shown = true;
    if (total)
        fprintf(stderr, ERASE_LINE "%s: %.0f%%", step, 100.0 * (double)done / (double)total);
    else
        fprintf(stderr, ERASE_LINE "%s...", step);
}

void progress_clear(struct progress *progress)
{
    if (progress->shown)
        fputs(ERASE_LINE, stderr);
    progress->shown = false;
}
