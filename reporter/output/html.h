/* The self-contained pages. docs/report-page.md describes them. */
#pragma once

#include <stdio.h>

#include "profile/profile.h"

/* Which source files a report may quote. */
struct page_sources {
    const char *folder; /* those under it; NULL for none */
    bool named;         /* by the user, so it is the program's checkout */
};

void html_write_report(FILE *file, const struct profile *profile, struct page_sources sources);

/* The red and blue flame graph of two profiles. It reads their rows alone, so either may come from
 * saved JSON. The times of `before` are multiplied by `before_scale`, to allow for a run of another
 * length; 1 leaves them alone. */
void html_write_comparison(FILE *file, const struct profile *before, const struct profile *after,
                           double before_scale);
