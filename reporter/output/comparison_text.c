#include "output/comparison_text.h"

#include "profile/words.h"

enum { CHANGE_COLUMNS = 8, DETAIL_INDENT = 2 + CHANGE_COLUMNS };

static const enum style styles[CHANGE_SAME + 1] = {
    [CHANGE_NEW] = STYLE_RED,    [CHANGE_WORSE] = STYLE_RED,    [CHANGE_MIXED] = STYLE_YELLOW,
    [CHANGE_GONE] = STYLE_GREEN, [CHANGE_BETTER] = STYLE_GREEN, [CHANGE_SAME] = STYLE_DIM,
};

#define TIME(ns) ((ns) ? DURATION(ns) : "0")

static void print_costs(const struct terminal *terminal, const struct comparison *comparison,
                        const struct compared *row, const char *counted)
{
    const struct cost *old = &row->costs[SIDE_OLD], *new = &row->costs[SIDE_NEW];
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s %s → %s, time %s → %s", counted, COUNT(old->timing.count),
                    COUNT(new->timing.count), TIME(old->timing.total_ns),
                    TIME(new->timing.total_ns));
    if (old->timing.p99_ns || new->timing.p99_ns)
        g_string_append_printf(line, ", p99 %s → %s", TIME(old->timing.p99_ns),
                               TIME(new->timing.p99_ns));
    if (row->lock)
        g_string_append_printf(line, ", acquisitions %s → %s", COUNT(old->acquisitions),
                               COUNT(new->acquisitions));
    terminal_paragraph(terminal, STYLE_PLAIN, DETAIL_INDENT, "%s", line->str);
    if (!comparison->absolute && old->timing.count && new->timing.count)
        terminal_paragraph(terminal, STYLE_PLAIN, DETAIL_INDENT,
                           "time per second %s → %s, per acquisition %s → %s",
                           TIME(old->ns_per_second), TIME(new->ns_per_second),
                           TIME(old->ns_per_acquisition), TIME(new->ns_per_acquisition));
}

static void print_heading(const struct terminal *terminal, enum change change, const char *title)
{
    g_autofree char *fitted = terminal_fit(title, TERMINAL_COLUMNS - DETAIL_INDENT);
    terminal_put(terminal, styles[change], "  %-*s", CHANGE_COLUMNS, change_name(change));
    terminal_put(terminal, STYLE_BOLD, "%s", fitted);
    terminal_newline(terminal);
}

static void print_row(const struct terminal *terminal, const struct comparison *comparison,
                      const struct compared *row)
{
    if (row->finding) {
        print_heading(terminal, row->change, finding_kind_name(row->finding->kind));
        terminal_paragraph(terminal, STYLE_PLAIN, DETAIL_INDENT, "%s", row->title);
        return;
    }
    print_heading(terminal, row->change, row->title);
    print_costs(terminal, comparison, row, row->pin ? "calls" : "waits");
    if (row->pin)
        terminal_paragraph(terminal, STYLE_DIM, DETAIL_INDENT, "locked in %s, blocked in %s",
                           stack_site_text(row->pin->acquired_at),
                           stack_site_text(row->pin->stack));
}

static bool is_uncontended_lock(const struct compared *row)
{
    return row->lock && !row->costs[SIDE_OLD].timing.count && !row->costs[SIDE_NEW].timing.count;
}

static void print_rows(const struct terminal *terminal, const struct comparison *comparison,
                       const char *heading, const GArray *rows, uint64_t top)
{
    if (!rows->len)
        return;
    terminal_newline(terminal);
    terminal_paragraph(terminal, STYLE_BOLD, 0, "%s", heading);
    uint64_t seen[CHANGE_SAME + 1] = {0}, uncontended = 0, left_out = 0;
    EACH_VALUE (const struct compared, row, rows) {
        if (is_uncontended_lock(row))
            uncontended++;
        else if (seen[row->change]++ < top)
            print_row(terminal, comparison, row);
        else
            left_out++;
    }
    if (left_out)
        terminal_paragraph(terminal, STYLE_DIM, 2, "%s more; --top shows them", COUNT(left_out));
    if (uncontended)
        terminal_paragraph(terminal, STYLE_DIM, 2, "%s had no waits in either run",
                           COUNTED(uncontended, "lock", "locks"));
}

void comparison_text_print(const struct terminal *terminal, const struct comparison *comparison,
                           uint64_t top)
{
    const struct cost *pins = comparison->all_pins.costs, *waits = comparison->all_waits.costs;
    terminal_paragraph(terminal, STYLE_BOLD, 0, "In all: pins %s → %s, waiting for locks %s → %s.",
                       COUNT(pins[SIDE_OLD].timing.count), COUNT(pins[SIDE_NEW].timing.count),
                       TIME(waits[SIDE_OLD].timing.total_ns),
                       TIME(waits[SIDE_NEW].timing.total_ns));
    if (!comparison->absolute)
        terminal_paragraph(terminal, STYLE_PLAIN, 0, "Waiting per second of run: %s → %s.",
                           TIME(waits[SIDE_OLD].ns_per_second),
                           TIME(waits[SIDE_NEW].ns_per_second));
    for (enum side side = 0; side < SIDE_COUNT; side++)
        terminal_paragraph(terminal, STYLE_DIM, 2, "%s: %s, %s", side == SIDE_OLD ? "old" : "new",
                           comparison->paths[side],
                           DURATION(comparison->profiles[side]->duration_ns));

    print_rows(terminal, comparison, "Pins", comparison->pins, top);
    print_rows(terminal, comparison, "Locks", comparison->locks, top);
    print_rows(terminal, comparison, "Findings", comparison->findings, top);
    if (comparison->notes->len)
        terminal_newline(terminal);
    EACH_POINTER (const char, note, comparison->notes)
        terminal_paragraph(terminal, STYLE_YELLOW, 0, "note: %s", note);
}
