/* A baseline, or one side of a diff: a run, or a file that --json wrote. */
#pragma once

#include "cli/request.h"

/* A saved report has no events, so of the filters only --lock applies to it. Under --lock the
 * blocks stay, since a baseline needs its quick calls. Returns NULL after printing why. */
struct profile *comparand_load(const struct request *request, const char *path);

/* Whether writing one path would overwrite the other. Either may be NULL. */
bool comparand_is_same_file(const char *path, const char *other);
