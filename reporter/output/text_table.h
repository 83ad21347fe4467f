/* A table of text that fits the terminal's width. */
#pragma once

#include "output/terminal.h"

/* A list of these ends with {0}. */
struct column {
    const char *heading;
    bool figures; /* aligned right and never shortened */
};

typedef struct text_table TextTable;
struct text_table *text_table_new(const struct column *columns);
void text_table_free(struct text_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TextTable, text_table_free)

/* Adds the next cell. */
void text_table_add(struct text_table *table, const char *text);
/* Adds a line of its own under the last whole row. */
void text_table_add_note(struct text_table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);
void text_table_print(const struct text_table *table, const struct terminal *terminal);
