/* An ignore file: a line for each thing that `check` should let pass, as in
 *
 *     lock=log_lock call=write   # the log is on a local disk
 *
 * This module reads the entries; analysis/ignore.h matches them. */
#pragma once

#include <glib.h>

enum ignore_field {
    IGNORE_ID,
    IGNORE_KIND,
    IGNORE_LOCK,
    IGNORE_CALL,
    IGNORE_PEER,
    IGNORE_FUNCTION,
    IGNORE_FILE,
    IGNORE_MODULE,
    IGNORE_MESSAGE,
    IGNORE_FIELD_COUNT
};

struct ignore_condition {
    enum ignore_field field;
    GPatternSpec *pattern;
};

struct ignore_entry {
    char *place; /* "file:line" */
    char *text;  /* the conditions as written */
    char *reason;
    GArray *conditions; /* of struct ignore_condition; all must hold */
};

/* The file's entries, as an array of struct ignore_entry that owns them. */
GPtrArray *ignore_file_load(const char *path, GError **error);
