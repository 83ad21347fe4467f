/* Command lines and --help, for the reporter and the launcher. Needs libc alone, so that the
 * launcher starts quickly. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum status { STATUS_DONE = 0, STATUS_CHECK_FAILED = 1, STATUS_TROUBLE = 2 };

enum option_type {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char *, which points into argv */
    OPTION_FOLDER,   /* the same, for a folder that must exist */
    OPTION_COUNT,    /* uint64_t */
    OPTION_DURATION, /* uint64_t, in nanoseconds */
};

/* A list of these ends with {0}. An option that is not given leaves its value alone. */
struct option_spec {
    const char *name; /* without the dashes */
    char letter;      /* or 0 */
    enum option_type type;
    void *value;
    const char *value_name; /* "FILE" */
    const char *help;
};

struct usage {
    const char *program;     /* "lockprof-report html" */
    const char *arguments;   /* "[PATH...] -o FILE" */
    const char *description; /* whole lines */
    const char *examples;    /* whole lines, indented by two */
    bool stop_at_operand;    /* what follows the first operand is another program's */
};

/* Reads argv[1...] by both lists, either of which may be NULL, and returns the operands, which end
 * with NULL. After --help, --version or an error, all of which it prints, it returns NULL and sets
 * `status`. */
char **options_parse(const struct usage *usage, const struct option_spec *own,
                     const struct option_spec *shared, int argc, char **argv, int *status);

/* How many edits turn `typed` into `known`; SIZE_MAX if too many for a slip of the hand. */
size_t options_distance(const char *typed, const char *known);
