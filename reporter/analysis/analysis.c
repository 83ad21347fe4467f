#include "analysis/analysis.h"

#include "analysis/detectors.h"

static void (*const detectors[])(struct profile *) = {
    /* A later one sees the findings of those before it. */
    NULL,
};

void analysis_run(struct profile *profile)
{
    for (size_t i = 0; detectors[i]; i++)
        detectors[i](profile);
}
