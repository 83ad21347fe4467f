/* Files for other tools. docs/exports.md describes them. */
#pragma once

#include <stdio.h>

#include "output/samples.h"

struct export_options {
    enum view view; /* VIEW_COUNT, in a trace: all of them */
    bool idle;      /* keep idle blocks */
};

void folded_write(FILE *file, const struct profile *profile, struct export_options options);
void pprof_write(FILE *file, const struct profile *profile, struct export_options options);
void trace_write(FILE *file, const struct profile *profile, struct export_options options);
