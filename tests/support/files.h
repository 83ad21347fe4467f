/* Where things are, and the test's scratch folder. All paths are absolute. */
#pragma once

#include <stddef.h>

const char *source_path(const char *relative); /* "tests/log/fixtures/v1" */
const char *build_path(const char *relative);  /* "lockprof", the launcher */
const char *shim_path(void);
const char *reporter_path(void);
const char *test_program(const char *name);    /* "AREA/NAME", from tests/AREA/programs/NAME.c */
const char *example_program(const char *name); /* "gateway/gateway" */

const char *scratch_dir(void);
const char *scratch_path(const char *relative);
/* Makes the folders on the way, and returns the file's path. */
const char *scratch_write(const char *relative, const char *text);

/* The contents, with a NUL added. `size` may be NULL. */
char *file_read(const char *path, size_t *size);
/* The number of the first line of a source file that contains `marker`. */
int source_line(const char *relative, const char *marker);
