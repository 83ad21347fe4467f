/* Stacks and findings as text. */
#include "output/text.h"

#include <string.h>

enum { EVIDENCE_INDENT = 6, EVIDENCE_FRAMES = 7, MAX_EVIDENCE = 8, PLACE_COLUMNS = 44 };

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

/* Of a tower of lock wrappers, the outermost is the one that the user knows. */
static uint32_t first_to_show(const struct stack *stack)
{
    uint32_t site = stack_site_depth(stack);
    return site > 0 && !stack->frames[site - 1]->runtime ? site - 1 : site;
}

/* Prints none from `end` on. */
static void print_frames(const struct terminal *terminal, const struct stack *stack, uint32_t end,
                         int indent, uint32_t max_frames)
{
    uint32_t first = first_to_show(stack), count = 0;
    bool all_runtime = true;
    for (uint32_t i = first; i < stack->depth; i++)
        all_runtime &= stack->frames[i]->runtime;
    for (uint32_t i = first; i < end; i++)
        if ((all_runtime || !stack->frames[i]->runtime) && count++ < max_frames)
            print_frame(terminal, stack->frames[i], indent);
    if (count > max_frames)
        terminal_paragraph(terminal, STYLE_DIM, indent, "... %u more", count - max_frames);
}

void text_print_stack(const struct terminal *terminal, const struct stack *stack, int indent,
                      uint32_t max_frames)
{
    print_frames(terminal, stack, stack->depth, indent, max_frames);
}

/* A pin's lock was mostly taken by one of the functions that the reader has just seen. */
static void print_acquisition(const struct terminal *terminal, const struct pin *pin)
{
    const struct stack *stack = pin->acquired_at;
    uint32_t shared = MIN(stack_shared_depth(pin->stack, stack), stack->depth);
    uint32_t end = MAX(stack->depth - shared, stack_site_depth(stack)) + 1;
    print_frames(terminal, stack, MIN(end, stack->depth), EVIDENCE_INDENT, EVIDENCE_FRAMES);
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
        if (finding->pin && i > 0 && evidence->stack == finding->pin->acquired_at)
            print_acquisition(terminal, finding->pin);
        else
            text_print_stack(terminal, evidence->stack, EVIDENCE_INDENT, EVIDENCE_FRAMES);
    }
    if (shown < finding->evidence->len)
        terminal_paragraph(terminal, STYLE_DIM, 4, "... %u more in --json",
                           finding->evidence->len - shown);
    if (finding->fix)
        terminal_paragraph(terminal, STYLE_GREEN, 2, "Fix: %s", finding->fix);
    terminal_newline(terminal);
}
