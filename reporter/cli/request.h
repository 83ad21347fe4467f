/* What every command shares: the paths and filters, loading, output files and errors.
 *
 *     struct request request;
 *     if (!request_parse(&request, &usage, options, argc, argv))
 *         return request.status;
 *     g_autoptr(Profile) profile = request_load(&request, request.paths);
 *     if (!profile)
 *         return STATUS_TROUBLE;
 */
#pragma once

#include <stdio.h>

#include "cli/options.h"
#include "load/load.h"

struct request {
    const char *const *paths; /* the operands; ends with NULL, and may be empty */
    struct load_options load; /* `choice` is RUNS_ALL under --all, else RUNS_NEWEST */
    bool list_delays;         /* set it after parsing to get the profile's `delay_events` */
    int status;               /* to exit with, when request_parse returns false */
};

/* `own` lists the command's options, beside the filters, --all, --debug-dir and --sysroot. */
bool request_parse(struct request *request, const struct usage *usage,
                   const struct option_spec *own, int argc, char **argv);

/* Loads and analyses the runs, with progress and warnings on standard error. No paths means
 * LOCKPROF_DIR or its default. Returns NULL after printing why. */
struct profile *request_load(const struct request *request, const char *const *paths);

/* Opens a file to write; "-" is standard output. Returns NULL after printing why. */
FILE *request_open_output(const char *path);
/* Closes it. Returns STATUS_DONE, or STATUS_TROUBLE after printing why a write failed. */
int request_close_output(FILE *file, const char *path);

/* Prints "lockprof-report: ..." on standard error, and returns STATUS_TROUBLE. */
int request_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
