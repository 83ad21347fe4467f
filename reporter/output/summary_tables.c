#include "output/summary_tables.h"

#include "output/text_table.h"
#include "profile/main_holder.h"
#include "profile/words.h"

/* A block row is shown if it took at least this part of the run, and this long. */
enum { BLOCK_SHARE = 100, MIN_BLOCK_ROW_NS = 5000000 };

static void print_table(const struct terminal *terminal, const char *title,
                        const struct text_table *table, uint64_t rows, uint64_t top)
{
    if (rows == 0 || top == 0)
        return;
    terminal_put(terminal, STYLE_BOLD, "%s", title);
    if (rows > top)
        terminal_put(terminal, STYLE_DIM, " (worst %s of %s)", COUNT(top), COUNT(rows));
    terminal_newline(terminal);
    text_table_print(table, terminal);
    terminal_newline(terminal);
}

static void add_pin(struct text_table *table, const struct pin *pin)
{
    text_table_add(table, pin->lock ? pin->lock->name : "(carrier)");
    text_table_add(table, call_name(pin->call));
    text_table_add(table, COUNT(pin->timing.count));
    text_table_add(table, DURATION(pin->timing.total_ns));
    text_table_add(table, DURATION(pin->timing.p99_ns));
    text_table_add(table, pin->latent ? "latent" : DURATION(pin->blamed_ns));
    text_table_add(table, stack_site_text(pin->stack));
    if (pin->maybe_preempted && call_family(pin->call) == FAMILY_LOCK)
        text_table_add_note(table, "the holder was perhaps only preempted");
    else if (pin->maybe_preempted)
        text_table_add_note(table, "perhaps only preempted: %s from here were quick",
                            COUNTED(pin->quick_calls, "other call", "other calls"));
}

void summary_print_pins(const struct terminal *terminal, const struct profile *profile,
                        uint64_t top)
{
    static const struct column columns[] = {
        {"lock", false}, {"call", false},  {"count", true},       {"total", true},
        {"p99", true},   {"blamed", true}, {"blocked in", false}, {0},
    };
    g_autoptr(TextTable) table = text_table_new(columns);
    for (guint i = 0; i < profile->pins->len && i < top; i++)
        add_pin(table, profile->pins->pdata[i]);
    print_table(terminal, "Pins: calls that blocked under a lock", table, profile->pins->len, top);
}

static void add_blame_note(struct text_table *table, const struct lock *lock)
{
    struct main_holder worst = lock_main_holder(lock);
    uint64_t total_ns = lock->wait.total_ns;
    g_autoptr(GString) note = g_string_new(NULL);
    if (worst.holder)
        g_string_printf(note, "%s behind %s, ", SHARE(worst.blamed_ns, total_ns),
                        stack_site_text(holder_place(worst.holder)));
    if (lock->blamed_ns - worst.blamed_ns > total_ns / 100)
        g_string_append_printf(note, "%s behind others, ",
                               SHARE(lock->blamed_ns - worst.blamed_ns, total_ns));
    if (lock->kind != LOCK_MONITOR)
        g_string_append_printf(note, "%s handoff, ", SHARE(lock->handoff_ns, total_ns));
    if (lock->unattributed_ns > total_ns / 100)
        g_string_append_printf(note, "%s unattributed, ", SHARE(lock->unattributed_ns, total_ns));
    if (note->len > 0)
        text_table_add_note(table, "%.*s%s", (int)note->len - 2, note->str,
                            lock->maybe_preempted ? "; perhaps only preempted, on overloaded cores"
                                                  : "");
}

static void add_lock(struct text_table *table, const struct lock *lock)
{
    bool waited = lock->wait.count > 0;
    g_autofree char *held =
        g_strconcat(lock->hold_sampled ? "~" : "", DURATION(lock->hold.total_ns), NULL);
    text_table_add(table, lock->name);
    text_table_add(table, lock_kind_name(lock->kind));
    text_table_add(table, COUNT(lock->instances));
    text_table_add(table, COUNT(lock->acquisitions));
    text_table_add(table, lock->hold_unknown ? "-" : held);
    text_table_add(table, COUNT(lock->wait.count));
    text_table_add(table, waited ? DURATION(lock->wait.total_ns) : "-");
    text_table_add(table, waited ? DURATION(lock->wait.p99_ns) : "-");
    if (lock->wait.total_ns > 0)
        add_blame_note(table, lock);
}

void summary_print_locks(const struct terminal *terminal, const struct profile *profile,
                         uint64_t top)
{
    static const struct column columns[] = {
        {"lock", false},    {"kind", false},    {"instances", true},
        {"acquired", true}, {"held", true},     {"waits", true},
        {"waited", true},   {"wait p99", true}, {0},
    };
    g_autoptr(TextTable) table = text_table_new(columns);
    bool sampled = false;
    for (guint i = 0; i < profile->locks->len && i < top; i++) {
        const struct lock *lock = profile->locks->pdata[i];
        add_lock(table, lock);
        sampled |= lock->hold_sampled;
    }
    print_table(terminal, sampled ? "Locks; ~ is sampled" : "Locks", table, profile->locks->len,
                top);
}

/* The rows of one call and line, whose callers the table does not show. */
struct place {
    const struct block *worst;
    struct timing timing;
};

static int compare_places(const void *first, const void *second)
{
    const struct place *a = first, *b = second;
    return (a->timing.total_ns < b->timing.total_ns) - (a->timing.total_ns > b->timing.total_ns);
}

static void place_clear(void *place)
{
    timing_clear(&((struct place *)place)->timing);
}

static GArray *list_places(const struct profile *profile)
{
    GArray *places = g_array_new(false, true, sizeof(struct place));
    g_array_set_clear_func(places, place_clear);
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct block, block, profile->blocks) {
        if (block->idle)
            continue;
        const struct frame *site = stack_site(block->stack);
        void *key = GSIZE_TO_POINTER((site ? site->index + 1UL : 0) * CALL_COUNT + block->call);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        if (number == 0) {
            number = g_array_append_vals(places, &(struct place){.worst = block}, 1)->len;
            g_hash_table_insert(numbers, key, GUINT_TO_POINTER(number));
        }
        timing_merge(&g_array_index(places, struct place, number - 1).timing, &block->timing);
    }
    g_array_sort(places, compare_places);
    return places;
}

static void add_place(struct text_table *table, struct place *place)
{
    const struct block *block = place->worst;
    timing_finish(&place->timing);
    text_table_add(table, call_name(block->call));
    text_table_add(table, COUNT(place->timing.count));
    text_table_add(table, DURATION(place->timing.total_ns));
    text_table_add(table, DURATION(place->timing.p99_ns));
    text_table_add(table, stack_site_text(block->stack));
    if (block->peer)
        text_table_add_note(table, "chiefly on %s", block->peer);
    if (block->woken_by->len > 0) {
        const struct waker *waker = block->woken_by->pdata[0];
        text_table_add_note(table, "chiefly woken by %s", stack_site_text(waker->stack));
    }
}

void summary_print_blocks(const struct terminal *terminal, const struct profile *profile,
                          uint64_t top)
{
    static const struct column columns[] = {
        {"call", false}, {"count", true},       {"total", true},
        {"p99", true},   {"blocked in", false}, {0},
    };
    g_autoptr(TextTable) table = text_table_new(columns);
    g_autoptr(GArray) places = list_places(profile);
    uint64_t rows = 0, least_ns = MAX(profile->duration_ns / BLOCK_SHARE, MIN_BLOCK_ROW_NS);
    EACH_VALUE (struct place, place, places)
        if (place->timing.total_ns >= least_ns && rows++ < top)
            add_place(table, place);
    print_table(terminal, "Other blocking calls, apart from waiting for work", table, rows, top);
}
