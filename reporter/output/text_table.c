#include "output/text_table.h"

enum { INDENT = 2, NOTE_INDENT = 6, GAP = 2, MAX_COLUMNS = 12 };

struct entry {
    char *text;
    bool note;
};

struct text_table {
    const struct column *columns;
    int column_count;
    int widths[MAX_COLUMNS]; /* of the widest cells */
    guint cell_count;
    GArray *entries; /* struct entry; the headings first */
};

struct text_table *text_table_new(const struct column *columns)
{
    struct text_table *table = g_new0(struct text_table, 1);
    table->columns = columns;
    table->entries = g_array_new(false, false, sizeof(struct entry));
    while (columns[table->column_count].heading)
        table->column_count++;
    g_assert(table->column_count > 0 && table->column_count <= MAX_COLUMNS);
    for (int i = 0; i < table->column_count; i++)
        text_table_add(table, columns[i].heading);
    return table;
}

void text_table_free(struct text_table *table)
{
    for (guint i = 0; i < table->entries->len; i++)
        g_free(g_array_index(table->entries, struct entry, i).text);
    g_array_unref(table->entries);
    g_free(table);
}

void text_table_add(struct text_table *table, const char *text)
{
    int *width = &table->widths[table->cell_count++ % table->column_count];
    *width = MAX(*width, MIN(terminal_columns(text), TERMINAL_COLUMNS));
    struct entry entry = {g_strdup(text), false};
    g_array_append_val(table->entries, entry);
}

void text_table_add_note(struct text_table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct entry entry = {g_strdup_vprintf(format, arguments), true};
    va_end(arguments);
    g_array_append_val(table->entries, entry);
}

/* Takes from the widest column of words until the whole fits. */
static void fit_widths(const struct text_table *table, int *widths)
{
    int total = INDENT - GAP;
    for (int i = 0; i < table->column_count; i++)
        total += (widths[i] = table->widths[i]) + GAP;
    for (; total > TERMINAL_COLUMNS; total--) {
        int *widest = NULL;
        for (int i = 0; i < table->column_count; i++)
            if (!table->columns[i].figures && (!widest || widths[i] > *widest))
                widest = &widths[i];
        if (!widest)
            return;
        --*widest;
    }
}

static void print_cell(const struct text_table *table, const struct terminal *terminal, guint cell,
                       const int *widths, const char *text)
{
    int column = (int)(cell % table->column_count);
    bool last = column == table->column_count - 1;
    enum style style = cell < (guint)table->column_count ? STYLE_DIM : STYLE_PLAIN;
    terminal_put(terminal, STYLE_PLAIN, "%*s", column ? GAP : INDENT, "");
    if (table->columns[column].figures) {
        terminal_put(terminal, style, "%*s", widths[column], text);
    } else if (last) {
        g_autofree char *fitted = terminal_fit(text, widths[column]);
        terminal_put(terminal, style, "%s", fitted);
    } else {
        terminal_cell(terminal, style, widths[column], text);
    }
    if (last)
        terminal_newline(terminal);
}

void text_table_print(const struct text_table *table, const struct terminal *terminal)
{
    int widths[MAX_COLUMNS] = {0};
    fit_widths(table, widths);
    for (guint i = 0, cell = 0; i < table->entries->len; i++) {
        const struct entry *entry = &g_array_index(table->entries, struct entry, i);
        if (entry->note)
            terminal_paragraph(terminal, STYLE_DIM, NOTE_INDENT, "%s", entry->text);
        else
            print_cell(table, terminal, cell++, widths, entry->text);
    }
}
