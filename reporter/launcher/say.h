/* The launcher's own messages, which go to standard error. */
#pragma once

#include <glib.h>

/* Prints "lockprof: ..." and a line end. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
