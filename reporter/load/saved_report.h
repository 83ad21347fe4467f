/* Reads a report that `--json` wrote back into a profile: its rows and findings, without events. */
#pragma once

#include "profile/profile.h"

/* An error names the file, and the line or the member that is wrong. */
struct profile *saved_report_load(const char *path, GError **error);
