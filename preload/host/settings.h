/* The LOCKPROF_ variables, read once. docs/settings.md describes them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "host/compiler.h"

struct settings {
    uint64_t max_size;
    uint64_t min_block_ns;
    uint64_t trace;
    uint64_t jvm;
};

extern HIDDEN struct settings settings;

/* A mistyped value leaves its default in place. */
void settings_read(void);

/* Says what was mistyped. `said` is shared by a run, so that each mistake gets one line. */
void settings_complain(uint64_t *said);

/* getenv, which a host such as bash replaces with one that is not ready yet. */
const char *settings_variable(const char *name);

/* Adds or replaces a variable without malloc. `entry` is NAME=VALUE and must last. */
void settings_export(char *entry);
