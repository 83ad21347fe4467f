/* From the paths that a user gives to the logs to read. */
#pragma once

#include "load/load.h"

/* The paths of the logs, each once; the caller frees the list. Runs that are passed over get a
 * warning in the profile. */
GPtrArray *run_finder_logs(struct profile *profile, const char *const *paths,
                           enum run_choice choice, GError **error);
