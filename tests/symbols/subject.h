/* Builds and runs a program from subjects/, as the test's own copy, and looks up its marks. */
#pragma once

#include "support/support.h"
#include "symbols/symbols.h"

struct subject {
    const char *path;
    const char *marks;
    struct symbols_identity identity; /* as the shim would have recorded it */
};

/* `compiler` is a shell command, which runs in tests/symbols and is given subjects/`source`. */
struct subject subject_build(const char *compiler, const char *source);
/* After a change to the file that a recording would have seen. */
void subject_identify(struct subject *subject);
uint64_t subject_mark(const struct subject *subject, const char *label);
int subject_line(const char *source, const char *marker);

/* Both folders are within the scratch folder, or NULL. Each call starts with nothing cached. */
struct symbols_module *subject_module(const struct subject *subject, const char *debug_dir,
                                      const char *sysroot);

/* "inner file:line < outer file:line", with "?" for what is unknown. */
const char *frames_at(struct symbols_module *module, const struct subject *subject,
                      const char *label);
/* What frames_at gives for bank.c's mark "nested" with all debug information. */
const char *bank_frames(void);

void shell(const char *script);

#define assert_text(actual, expected, context)                                                  \
    do {                                                                                        \
        const char *actual_ = (actual), *expected_ = (expected);                                \
        cr_assert(g_strcmp0(actual_, expected_) == 0, "%s:\n     got %s\nexpected %s", context, \
                  actual_ ? actual_ : "NULL", expected_);                                       \
    } while (0)
