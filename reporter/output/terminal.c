#include "output/terminal.h"

#include <string.h>
#include <unistd.h>

#define ELLIPSIS "..."

struct terminal terminal_for(FILE *file)
{
    const char *no_colour = g_getenv("NO_COLOR");
    bool wanted = !(no_colour && *no_colour) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return (struct terminal){.file = file, .colour = wanted && isatty(fileno(file))};
}

/* Format characters count too: they can reverse the direction of the rest of a line. */
static bool is_control(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

static char *escape(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *escaped = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (is_control(character))
            g_string_append_printf(escaped, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
        else
            g_string_append_unichar(escaped, character);
    }
    return g_string_free(escaped, FALSE);
}

static int character_columns(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return g_unichar_iszerowidth(character) ? 0 : 1 + g_unichar_iswide(character);
}

static int text_columns(const char *text)
{
    int columns = 0;
    for (; *text; text = g_utf8_next_char(text))
        columns += character_columns(text);
    return columns;
}

/* The end of the longest start of `text` that fits. */
static const char *skip_columns(const char *text, int columns)
{
    while (*text && (columns -= character_columns(text)) >= 0)
        text = g_utf8_next_char(text);
    return text;
}

static void write_styled(const struct terminal *terminal, enum style style, const char *text,
                         size_t size)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",      [STYLE_DIM] = "2",    [STYLE_RED] = "1;31",
        [STYLE_YELLOW] = "1;33", [STYLE_GREEN] = "32", [STYLE_CYAN] = "36",
    };
    if (terminal->colour && codes[style])
        fprintf(terminal->file, "\033[%sm%.*s\033[0m", codes[style], (int)size, text);
    else
        fwrite(text, 1, size, terminal->file);
}

void terminal_put(const struct terminal *terminal, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *escaped = escape(text);
    write_styled(terminal, style, escaped, strlen(escaped));
}

void terminal_newline(const struct terminal *terminal)
{
    fputc('\n', terminal->file);
}

void terminal_say(const char *program, const char *format, va_list arguments)
{
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    struct terminal terminal = terminal_for(stderr);
    terminal_put(&terminal, STYLE_PLAIN, "%s: %s", program, message);
    terminal_newline(&terminal);
}

/* At the last space that fits, unless it parts a number from its unit. */
static const char *line_end(const char *text, int columns)
{
    const char *limit = skip_columns(text, columns);
    if (!*limit)
        return limit;
    for (const char *at = limit; at > text; at--)
        if (*at == ' ' && !g_ascii_isdigit(at[-1]))
            return at;
    return limit;
}

void terminal_paragraph(const struct terminal *terminal, enum style style, int indent,
                        const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *escaped = escape(text);
    const char *rest = escaped;
    do {
        const char *end = line_end(rest, MAX(TERMINAL_COLUMNS - indent, 2));
        fprintf(terminal->file, "%*s", indent, "");
        write_styled(terminal, style, rest, end - rest);
        terminal_newline(terminal);
        rest = end + strspn(end, " ");
    } while (*rest);
}

char *terminal_fit(const char *text, int columns)
{
    g_autofree char *escaped = escape(text);
    int whole = text_columns(escaped);
    if (whole <= columns)
        return g_steal_pointer(&escaped);
    int room = columns - (int)strlen(ELLIPSIS);
    if (room <= 0)
        return g_strndup(ELLIPSIS, MAX(columns, 0));
    /* The end of a name or a path says more than its start. */
    int head = room / 3;
    const char *tail = skip_columns(escaped, whole - (room - head));
    if (text_columns(tail) > room - head)
        tail = g_utf8_next_char(tail);
    return g_strdup_printf("%.*s" ELLIPSIS "%s", (int)(skip_columns(escaped, head) - escaped),
                           escaped, tail);
}

void terminal_cell(const struct terminal *terminal, enum style style, int columns, const char *text)
{
    g_autofree char *fitted = terminal_fit(text, columns);
    write_styled(terminal, style, fitted, strlen(fitted));
    fprintf(terminal->file, "%*s", MAX(columns - text_columns(fitted), 0), "");
}

int terminal_columns(const char *text)
{
    g_autofree char *escaped = escape(text);
    return text_columns(escaped);
}
