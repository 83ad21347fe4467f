/* The tables of locks, pins and blocks. web/tables.js sorts them, and refigures them for a range.
 */
#include "output/page/callers.h"
#include "output/page/page.h"

/* `sum` names what the script adds up for a range: a view, its samples' column that gives the row,
 * and a weight. A figure without one is for the whole run. A list of these ends with {0}. */
struct column {
    const char *name;
    const char *meaning; /* NULL for a column of text */
    const char *sum;
};

struct table {
    const char *id;
    const char *title;
    const char *introduction;
    guint most_rows;
    const struct column *columns;
    /* Writes the cells of the row at `index` of its list. `callers` may be NULL. */
    void (*write_cells)(FILE *file, const void *row, guint index, const char *callers);
    const struct stack *(*stack_of)(const void *row); /* or NULL */
    bool (*skips)(const void *row);                   /* or NULL */
};

static void write_cell(FILE *file, uint64_t value, const char *text)
{
    markup(file, "<td align=\"right\" data-value=\"%" G_GINT64_FORMAT "\">%s</td>", (gint64)value,
           text);
}

static void write_count(FILE *file, uint64_t count)
{
    write_cell(file, count, COUNT(count));
}

static void write_duration(FILE *file, uint64_t ns)
{
    write_cell(file, ns, ns ? DURATION(ns) : "0");
}

static void write_spread(FILE *file, const struct timing *timing)
{
    markup(file, "<td data-value=\"%" G_GUINT64_FORMAT "\">", timing->p50_ns);
    page_write_histogram(file, timing);
    fputs("</td>", file);
}

static void write_timing(FILE *file, const struct timing *timing)
{
    write_count(file, timing->count);
    write_duration(file, timing->total_ns);
    write_duration(file, timing->p99_ns);
    write_spread(file, timing);
}

static void write_link(FILE *file, enum view view, const char *filter, guint index,
                       const char *name, const char *remark)
{
    markup(file,
           "<td class=\"name\"><a href=\"#flame\" data-view=\"%s\" data-%s=\"%u\">%s</a> "
           "<small>%s</small></td>",
           view_name(view), filter, index, name, remark ? remark : "");
}

static void write_place(FILE *file, const struct stack *stack, const char *callers)
{
    markup(file, "<td class=\"name\">%s", stack ? stack_site_text(stack) : "");
    if (callers)
        markup(file, " <small class=\"callers\">from %s</small>", callers);
    fputs("</td>", file);
}

static void write_lock(FILE *file, const void *row, guint index, G_GNUC_UNUSED const char *callers)
{
    const struct lock *lock = row;
    bool many = lock->instances > 1 && lock->instances != FIGURE_UNKNOWN;
    g_autofree char *remark = g_strdup_printf("%s%s%s%s", lock_kind_name(lock->kind),
                                              many ? " × " : "", many ? COUNT(lock->instances) : "",
                                              lock->hold_sampled ? ", holds sampled" : "");
    write_link(file, lock->wait.count ? VIEW_WAITS : VIEW_HOLDS, "lock", index, lock->name, remark);
    write_count(file, lock->acquisitions);
    write_timing(file, &lock->wait);
    write_duration(file, lock->kind == LOCK_MONITOR ? FIGURE_UNKNOWN : lock->handoff_ns);
    write_duration(file, lock->hold_unknown ? FIGURE_UNKNOWN : lock->hold.total_ns);
    write_duration(file, lock->hold_unknown ? FIGURE_UNKNOWN : lock->hold.p99_ns);
    write_spread(file, &lock->hold);
}

static void write_pin(FILE *file, const void *row, guint index, const char *callers)
{
    const struct pin *pin = row;
    g_autofree char *call = g_strconcat(call_name(pin->call), "()", NULL);
    write_link(file, VIEW_PINS, "row", index, call, pin->peer);
    markup(file, "<td class=\"name\">%s <small>%s</small></td>", pin->lock ? pin->lock->name : "",
           pin->kind == PIN_CARRIER ? "carrier"
           : pin->latent            ? "latent"
                                    : "");
    write_place(file, pin->stack, callers);
    write_timing(file, &pin->timing);
    write_duration(file, pin->blamed_ns);
}

static void write_block(FILE *file, const void *row, guint index, const char *callers)
{
    const struct block *block = row;
    const struct waker *waker = block->woken_by->len ? block->woken_by->pdata[0] : NULL;
    g_autofree char *call = g_strconcat(call_name(block->call), "()", NULL);
    write_link(file, VIEW_BLOCKS, "row", index, call, block->peer);
    write_place(file, block->stack, callers);
    write_place(file, waker ? waker->stack : NULL, NULL);
    write_timing(file, &block->timing);
}

static const struct stack *pin_stack(const void *row)
{
    return ((const struct pin *)row)->stack;
}

static const struct stack *block_stack(const void *row)
{
    return ((const struct block *)row)->stack;
}

static bool is_idle(const void *row)
{
    return ((const struct block *)row)->idle;
}

#define SPREAD "How the durations spread, from 10 ns to 100 s; sorts by the median"

static const struct table LOCKS = {
    "locks",
    "Locks",
    "Locks made in one place share a row.",
    100,
    (const struct column[]){
        {"Lock", NULL, NULL},
        {"Taken", "How often it was acquired", NULL},
        {"Waits", "How often a thread found it taken", "waits.lock.count"},
        {"Waited", "All threads' time waiting for it", "waits.lock.ns"},
        {"Wait p99", "99% of waits were no longer", NULL},
        {"Wait times", SPREAD, NULL},
        {"Handoff", "Waiting while the lock was free, but the waiter not yet running", NULL},
        {"Held", "All threads' time holding it", NULL},
        {"Hold p99", "99% of holds were no longer", NULL},
        {"Hold times", SPREAD, NULL},
        {0},
    },
    write_lock,
    NULL,
    NULL,
};

static const struct table PINS = {
    "pins",
    "Pins",
    "Blocking calls made under a lock. A latent one has kept nobody waiting yet.",
    50,
    (const struct column[]){
        {"Call", NULL, NULL},
        {"Lock", NULL, NULL},
        {"Where", NULL, NULL},
        {"Calls", "How often it blocked", "pins.row.count"},
        {"Blocked", "Time in these calls", "pins.row.ns"},
        {"p99", "99% of calls were no longer", NULL},
        {"Times", SPREAD, NULL},
        {"Others waited", "Other threads' time waiting for the lock meanwhile", NULL},
        {0},
    },
    write_pin,
    pin_stack,
    NULL,
};

static const struct table BLOCKS = {
    "blocks",
    "Blocks",
    "Other blocking calls, less those in which idle threads wait for work.",
    50,
    (const struct column[]){
        {"Call", NULL, NULL},
        {"Where", NULL, NULL},
        {"Woken by", NULL, NULL},
        {"Calls", "How often it was called", "blocks.row.count"},
        {"Blocked", "Time in these calls", "blocks.row.ns"},
        {"p99", "99% of calls were no longer", NULL},
        {"Times", SPREAD, NULL},
        {0},
    },
    write_block,
    block_stack,
    is_idle,
};

static void write_heading(FILE *file, const struct column *column)
{
    if (!column->meaning)
        markup(file, "<th>%s</th>", column->name);
    else if (column->sum)
        markup(file, "<th title=\"%s\" data-sum=\"%s\">%s</th>", column->meaning, column->sum,
               column->name);
    else
        markup(file, "<th title=\"%s\" data-whole-run>%s</th>", column->meaning, column->name);
}

static void write_opening(FILE *file, const struct table *table)
{
    markup(file,
           "<section><h2>%s</h2><p class=\"quiet\">%s</p><div class=\"scroll\" tabindex=\"0\">"
           "<table id=\"%s\" class=\"rows\" border=\"1\" cellspacing=\"0\" cellpadding=\"4\">"
           "<thead><tr>",
           table->title, table->introduction, table->id);
    for (const struct column *column = table->columns; column->name; column++)
        write_heading(file, column);
    fputs("</tr></thead><tbody>\n", file);
}

static void write_table(FILE *file, const struct table *table, const GPtrArray *rows)
{
    guint count = 0;
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++)
        if (!(table->skips && table->skips(rows->pdata[i])) && ++count <= table->most_rows)
            g_ptr_array_add(shown, rows->pdata[i]);
    if (!count)
        return;
    g_autoptr(GPtrArray) stacks = g_ptr_array_new();
    for (guint i = 0; table->stack_of && i < shown->len; i++)
        g_ptr_array_add(stacks, (void *)table->stack_of(shown->pdata[i]));
    write_opening(file, table);
    for (guint i = 0, written = 0; written < shown->len; i++) {
        const void *row = rows->pdata[i];
        if (row != shown->pdata[written])
            continue;
        fprintf(file, "<tr data-index=\"%u\">", i);
        g_autofree char *callers =
            stacks->len ? telling_callers(stacks->pdata[written], stacks) : NULL;
        table->write_cells(file, row, i, callers);
        fputs("</tr>\n", file);
        written++;
    }
    fputs("</tbody></table></div>", file);
    if (count > table->most_rows)
        markup(file,
               "<p class=\"quiet\">The worst %u of %s rows. The flame graph has them all.</p>",
               table->most_rows, COUNT(count));
    fputs("</section>\n", file);
}

void page_write_tables(const struct page *page)
{
    if (page->before)
        return;
    write_table(page->file, &LOCKS, page->profile->locks);
    write_table(page->file, &PINS, page->profile->pins);
    write_table(page->file, &BLOCKS, page->profile->blocks);
}
