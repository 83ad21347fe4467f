/* Figures as people read them, for findings' sentences and for every output. */
#pragma once

#include <stdint.h>

struct words {
    char text[64];
};

struct words words_duration(uint64_t ns);
struct words words_count(uint64_t count);
struct words words_counted(uint64_t count, const char *singular, const char *plural);
struct words words_share(uint64_t part, uint64_t whole);

/* Each string lasts to the end of the statement: printf("%s", DURATION(ns)). */
#define DURATION(ns) (words_duration(ns).text) /* "15 ms", "2.0 s" */
#define COUNT(count) (words_count(count).text) /* "41,203"; "-" for FIGURE_UNKNOWN */
#define COUNTED(count, singular, plural) (words_counted(count, singular, plural).text)
#define SHARE(part, whole) (words_share(part, whole).text) /* "37%", "<1%" */
