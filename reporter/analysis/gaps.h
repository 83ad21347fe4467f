/* Where a recording may be missing a pin, so that `check` must not pass it. */
#pragma once

#include "analysis/verdict.h"

/* Adds an OUTCOME_INCOMPLETE item for each loss, and for filters that select nothing. */
void gaps_add(struct verdict *verdict, struct profile *profile);
/* Adds one such item. Its strings must outlive the verdict. */
void gaps_add_one(struct verdict *verdict, const char *id, const char *title, const char *message,
                  const char *fix);
