/* The folder of the run that the launcher starts. */
#pragma once

#include <stdbool.h>

/* Makes a new one in `parent`. Returns its path, or NULL after saying why not. */
char *run_folder_make(const char *parent);
bool run_folder_has_log(const char *folder);
/* Notes in the log that the run dies now, so that unfinished waits count up to here. */
void run_folder_note_kill(const char *folder);
