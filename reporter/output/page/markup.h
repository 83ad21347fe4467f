/* HTML in which names stay text. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* Like fprintf, but escapes each argument for an element or a quoted attribute. */
void markup(FILE *file, const char *format, ...) G_GNUC_PRINTF(2, 3);
