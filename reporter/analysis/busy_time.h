/* How long threads had work to do, which is what a loss of time is measured against. */
#pragma once

#include "profile/profile.h"

/* By thread index: its life within --from and --to, less its idle blocks. The caller frees it. */
uint64_t *busy_time_by_thread(const struct profile *profile);

/* Whether `lost_ns`, out of `busy_ns`, is enough to tell a user about. */
bool busy_time_matters(const struct profile *profile, uint64_t lost_ns, uint64_t busy_ns);
