/* Strings that last until the test ends. */
#pragma once

#include <criterion/criterion.h>
#include <string.h>

/* A list of strings that ends in NULL, for arguments and environments. */
#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Keeps `memory` reachable, so that a leak check blames the product alone. Returns it. */
void *kept(void *memory);

const char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *const *args_join(const char *const *first, const char *const *second);
int text_count(const char *text, const char *part);

#define assert_contains(text, part)                                           \
    do {                                                                      \
        const char *whole_ = (text), *part_ = (part);                         \
        cr_assert(whole_ &&strstr(whole_, part_), "no \"%s\" in:\n%s", part_, \
                  whole_ ? whole_ : "(null)");                                \
    } while (0)

#define assert_lacks(text, part)                                                       \
    do {                                                                               \
        const char *whole_ = (text), *part_ = (part);                                  \
        cr_assert(!strstr(whole_, part_), "unexpected \"%s\" in:\n%s", part_, whole_); \
    } while (0)
