/* Text for people. Whatever is formatted here stays text: control characters, line ends among them,
 * come out as escapes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

enum { TERMINAL_COLUMNS = 100 };

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_YELLOW, STYLE_GREEN, STYLE_CYAN };

struct terminal {
    FILE *file;
    bool colour;
};

/* Colour only on a terminal, and not under NO_COLOR. */
struct terminal terminal_for(FILE *file);

void terminal_put(const struct terminal *terminal, enum style style, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void terminal_newline(const struct terminal *terminal);
/* "PROGRAM: ..." as one line on standard error. */
void terminal_say(const char *program, const char *format, va_list arguments) G_GNUC_PRINTF(2, 0);
/* A whole line, wrapped at TERMINAL_COLUMNS with every part indented. */
void terminal_paragraph(const struct terminal *terminal, enum style style, int indent,
                        const char *format, ...) G_GNUC_PRINTF(4, 5);
/* Exactly `columns` wide: padded on the right, or shortened in the middle. */
void terminal_cell(const struct terminal *terminal, enum style style, int columns,
                   const char *text);

/* The escaped text, shortened in the middle to at most `columns`. Free it. */
char *terminal_fit(const char *text, int columns);
/* How wide it is when escaped. */
int terminal_columns(const char *text);
