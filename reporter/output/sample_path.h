/* A sample as a line of a flame graph, with its lock and its call among the functions. */
#pragma once

#include "output/samples.h"

/* web/data.js has the same numbers. */
enum step_kind { STEP_FUNCTION, STEP_UNDER_LOCK, STEP_LOCK, STEP_CALL };

struct step {
    enum step_kind kind;
    const struct frame *frame; /* NULL for the lock and the call */
};

/* Fills `steps` with the sample's frames, outermost first. The lock stands where it was taken, and
 * the blocking call comes last. */
void sample_path(const struct sample *sample, GArray *steps);
/* A step's name in an export, where no colour tells a lock from a function. Free it. */
char *step_export_name(const struct sample *sample, const struct step *step);
