/* Stacks and findings as text. */
#include "output/text.h"

#include <string.h>

enum { EVIDENCE_FRAMES = 6, MAX_EVIDENCE = 8, PLACE_COLUMNS = 44 };

static void print_frame(const struct terminal *terminal, const struct frame *frame, int indent)
{
    g_autofree char *place = NULL;
    if (frame->file && frame->line)
        place = g_strdup_printf("%s:%u", frame->file, frame->line);
    else if (frame->function)
        place = g_strdup(frame->file ? frame->file : frame->module);
    g_autofree char *short_place = terminal_fit(place ? place : "", PLACE_COLUMNS);
    int room = TERMINAL_COLUMNS - indent - 2 - (int)MIN(strlen(short_place), PLACE_COLUMNS);
    g_autofree char *name = terminal_fit(frame->short_name, room);
    terminal_put(terminal, STYLE_PLAIN, "%*s%s", indent, "", name);
    if (place)
        terminal_put(terminal, STYLE_DIM, "  %s", short_place);
    terminal_newline(terminal);
}

void text_print_stack(const struct terminal *terminal, const struct stack *stack, int indent,
                      uint32_t max_frames)
{
    uint32_t first = 0, end = stack->depth;
    while (first < end && stack->frames[first]->runtime)
        first++;
    if (first == end)
        first = 0;
    else
        while (stack->frames[end - 1]->runtime)
            end--;

    /* Runtime frames in between are the plumbing of callbacks and thread starts. */
    bool all_runtime = first < end && stack->frames[first]->runtime;
    uint32_t count = 0;
    for (uint32_t i = first; i < end; i++)
        if ((all_runtime || !stack->frames[i]->runtime) && count++ < max_frames)
            print_frame(terminal, stack->frames[i], indent);
    if (count > max_frames)
        terminal_paragraph(terminal, STYLE_DIM, indent, "... %u more", count - max_frames);
}

void text_print_finding(const struct terminal *terminal, const struct finding *finding)
{
    static const enum style styles[] = {
        [SEVERITY_ERROR] = STYLE_RED,
        [SEVERITY_WARNING] = STYLE_YELLOW,
        [SEVERITY_NOTE] = STYLE_CYAN,
    };
    terminal_paragraph(terminal, styles[finding->severity], 0, "%s: %s",
                       severity_name(finding->severity), finding_kind_name(finding->kind));
    terminal_paragraph(terminal, STYLE_BOLD, 2, "%s", finding->message);
    guint shown = MIN(finding->evidence->len, MAX_EVIDENCE);
    for (guint i = 0; i < shown; i++) {
        const struct evidence *evidence = &g_array_index(finding->evidence, struct evidence, i);
        terminal_paragraph(terminal, STYLE_CYAN, 4, "%s:", evidence->label);
        text_print_stack(terminal, evidence->stack, 6, EVIDENCE_FRAMES);
    }
    if (shown < finding->evidence->len)
        terminal_paragraph(terminal, STYLE_DIM, 4, "... %u more in --json",
                           finding->evidence->len - shown);
    if (finding->fix)
        terminal_paragraph(terminal, STYLE_GREEN, 2, "Fix: %s", finding->fix);
    terminal_newline(terminal);
}
