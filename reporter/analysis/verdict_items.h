/* Puts rows and findings into words for a verdict. Each adds an OUTCOME_FAILED item, whose strings
 * belong to `profile`. */
#pragma once

#include "analysis/verdict.h"

/* `finding` is the pin's own, or NULL. */
struct verdict_item *verdict_add_pin(struct verdict *verdict, struct profile *profile,
                                     const struct pin *pin, const struct finding *finding);
struct verdict_item *verdict_add_finding(struct verdict *verdict, struct profile *profile,
                                         const struct finding *finding);
/* For a lock whose waits are too long. */
struct verdict_item *verdict_add_wait(struct verdict *verdict, struct profile *profile,
                                      const struct lock *lock);

/* "ledger_lock held across recv() in ask_auditor" */
const char *verdict_pin_title(struct profile *profile, const struct pin *pin);
