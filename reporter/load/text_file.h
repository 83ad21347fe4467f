/* Reads the small text files that people keep in a repository and save with any editor. */
#pragma once

#include <glib.h>

/* The file's text without a byte order mark, or NULL if it is unreadable, longer than `max_mb` or
 * not text. Bytes that are not UTF-8 become U+FFFD. `path` can be a pipe. */
char *text_file_read(const char *path, unsigned max_mb, GError **error);
