/* The folder of a new run. */
#pragma once

#include <stddef.h>

/* Makes it under LOCKPROF_DIR. Returns its descriptor or -errno; either way `path` is the absolute
 * path of what it made or could not make. */
long folder_create(char *path, size_t size);
