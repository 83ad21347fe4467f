/* Remembers which id a definition got, by its 64-bit hash. A full table forgets, and then the same
 * thing is defined again under another id. */
#pragma once

#include "log/writer.h"

enum intern_kind {
    INTERN_STACK = 1,
    INTERN_TEXT,
    INTERN_ORIGIN,
    INTERN_MISUSE,
    INTERN_JAVA_METHOD,
    INTERN_JAVA_CLASS,
    INTERN_KINDS
};

/* 0 if it is new. */
uint32_t intern_find(uint64_t hash);
/* Call it after the definition is written, so that no record can name an undefined id. */
void intern_add(uint64_t hash, uint32_t id);
/* The first of `count` new ids below `limit`, or 0 if they are used up. */
uint32_t intern_new_ids(enum intern_kind kind, uint32_t count, uint32_t limit);

/* 0 for NULL or an empty text. */
uint32_t intern_text(struct log_writer *writer, const char *text);
