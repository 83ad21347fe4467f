/* Is a pin new, known or clearly worse than in a baseline? The margins are wide, because the
 * baseline may come from an idle machine and the run from a busy one. */
#pragma once

#include "profile/profile.h"

enum novelty { NOVELTY_NEW, NOVELTY_WORSE, NOVELTY_KNOWN };

typedef struct baseline Baseline;

/* Borrows both profiles. */
struct baseline *baseline_new(struct profile *before, struct profile *now);
void baseline_free(struct baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

/* `why` gets a sentence, which belongs to the pin's profile, or NULL if it is plainly known. */
enum novelty baseline_judge_pin(const struct baseline *baseline, const struct pin *pin,
                                const char **why);
bool baseline_knows_finding(const struct baseline *baseline, const struct finding *finding);

/* Whether one of the baseline's own is gone, and chance cannot explain that. */
bool baseline_pin_is_fixed(const struct baseline *baseline, const struct pin *pin);
bool baseline_finding_is_fixed(const struct baseline *baseline, const struct finding *finding);
