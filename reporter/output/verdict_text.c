#include "output/verdict_text.h"

#include <string.h>

#include "output/text.h"
#include "profile/words.h"

enum { INDENT = 2, MAX_STACKS = 8, MAX_FRAMES = 12, MAX_LINE_COLUMNS = 1000 };

static void print_details(const struct terminal *terminal, const struct verdict_item *item,
                          int indent)
{
    terminal_paragraph(terminal, STYLE_PLAIN, indent, "%s", item->message);
    if (item->why)
        terminal_paragraph(terminal, STYLE_PLAIN, indent, "%s", item->why);
    for (unsigned index = 0; index < MIN(item->evidence->len, MAX_STACKS); index++) {
        const struct evidence *evidence = &g_array_index(item->evidence, struct evidence, index);
        terminal_paragraph(terminal, STYLE_DIM, indent + INDENT, "%s:", evidence->label);
        text_print_stack(terminal, evidence->stack, indent + 2 * INDENT, MAX_FRAMES);
    }
    if (item->fix)
        terminal_paragraph(terminal, STYLE_PLAIN, indent, "Fix: %s", item->fix);
    if (strcmp(item->kind, "recording") != 0)
        terminal_paragraph(terminal, STYLE_DIM, indent,
                           "To accept it, add to the ignore file: id=%s # the reason", item->id);
}

static void print_item(const struct terminal *terminal, const struct verdict_item *item)
{
    const char *outcome = outcome_name(item->outcome);
    if (verdict_item_stops(item)) {
        terminal_paragraph(terminal, STYLE_RED, 0, "%s: %s", outcome, item->label);
        print_details(terminal, item, INDENT);
        terminal_newline(terminal);
        return;
    }
    terminal_paragraph(terminal, item->outcome == OUTCOME_FIXED ? STYLE_GREEN : STYLE_PLAIN, 0,
                       "%s: %s [%s]", outcome, item->title, item->id);
    if (item->why)
        terminal_paragraph(terminal, STYLE_DIM, INDENT, "%s", item->why);
}

void verdict_text_print(const struct terminal *terminal, const struct verdict *verdict,
                        uint64_t top)
{
    uint64_t seen[OUTCOME_COUNT] = {0};
    EACH_POINTER (const struct verdict_item, item, verdict->items) {
        uint64_t position = seen[item->outcome]++;
        if (position < top)
            print_item(terminal, item);
        else if (position == top)
            terminal_paragraph(terminal, STYLE_DIM, 0, "%s: %s more; --top shows them",
                               outcome_name(item->outcome),
                               COUNT(verdict->counts[item->outcome] - top));
    }
    EACH_POINTER (const char, note, verdict->notes)
        terminal_paragraph(terminal, STYLE_YELLOW, 0, "note: %s", note);
    if (verdict->scope)
        terminal_paragraph(terminal, STYLE_DIM, 0, "%s", verdict->scope);

    g_autofree char *headline = verdict_headline(verdict);
    terminal_paragraph(terminal, verdict_result(verdict) == OUTCOME_COUNT ? STYLE_GREEN : STYLE_RED,
                       0, "lockprof check %s", headline);
}

char *verdict_text_details(const struct verdict_item *item)
{
    char *text = NULL;
    size_t size = 0;
    struct terminal memory = {.file = open_memstream(&text, &size)};
    if (!memory.file)
        g_error("out of memory");
    print_details(&memory, item, 0);
    (void)fclose(memory.file);
    return text;
}

char *verdict_text_line(const char *text)
{
    return terminal_fit(text, MAX_LINE_COLUMNS);
}
