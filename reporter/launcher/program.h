/* What the launcher can tell of a program before it runs, and the environment that it gets. */
#pragma once

#include <stdbool.h>

/* Looks in PATH as a shell does. Returns NULL after saying why, and sets the exit status. */
char *program_find(const char *name, int *status);

/* The launcher's environment, plus what makes the program record into `run_folder`. Says so if the
 * program cannot be profiled; then `*warned` is true. Free it with g_strfreev. */
char **program_environment(const char *path, const char *library, const char *run_folder,
                           bool *warned);
