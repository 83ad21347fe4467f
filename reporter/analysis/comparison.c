#include "analysis/comparison.h"

#include <math.h>

#include "analysis/caveats.h"
#include "analysis/counterparts.h"
#include "analysis/verdict_items.h"
#include "profile/words.h"

#define CLEAR_FACTOR 1.25

/* Below both of these on both sides, a change is noise. */
enum { NOISE_NS = 10000000, NOISE_NS_PER_SECOND = 10000000 };

const char *change_name(enum change change)
{
    static const char *const names[] = {
        [CHANGE_NEW] = "new",   [CHANGE_WORSE] = "worse",   [CHANGE_MIXED] = "mixed",
        [CHANGE_GONE] = "gone", [CHANGE_BETTER] = "better", [CHANGE_SAME] = "same",
    };
    return names[change];
}

static uint64_t rate(uint64_t total_ns, uint64_t per, double unit)
{
    if (!per || per == FIGURE_UNKNOWN)
        return total_ns ? FIGURE_UNKNOWN : 0;
    return (uint64_t)fmin(round((double)total_ns * unit / (double)per), 0x1p62);
}

static struct cost cost_of(const struct profile *profile, struct timing timing,
                           uint64_t acquisitions)
{
    return (struct cost){
        .present = true,
        .timing = timing,
        .acquisitions = acquisitions,
        .ns_per_second = rate(timing.total_ns, profile->duration_ns, 1e9),
        .ns_per_acquisition = rate(timing.total_ns, acquisitions, 1),
    };
}

/* 1 if it clearly rose, -1 if it clearly fell, else 0. */
static int direction(uint64_t old, uint64_t new)
{
    if (old == FIGURE_UNKNOWN || new == FIGURE_UNKNOWN)
        return 0;
    return ((double)new > CLEAR_FACTOR *(double)old) - ((double)old > CLEAR_FACTOR * (double)new);
}

static bool is_noise(const struct cost *cost)
{
    return cost->timing.total_ns < NOISE_NS && cost->ns_per_second < NOISE_NS_PER_SECOND;
}

/* A longer run changes neither rate. A fix that ends the same work sooner may show only in the time
 * per acquisition, and one that locks less often only in the time per second. */
static enum change judge(const struct comparison *comparison, const struct cost costs[SIDE_COUNT])
{
    const struct cost *old = &costs[SIDE_OLD], *new = &costs[SIDE_NEW];
    if (old->present != new->present)
        return new->present ? CHANGE_NEW : CHANGE_GONE;
    if (is_noise(old) && is_noise(new))
        return CHANGE_SAME;
    int first = direction(old->ns_per_second, new->ns_per_second);
    int second = direction(old->ns_per_acquisition, new->ns_per_acquisition);
    if (comparison->absolute)
        first = second = direction(old->timing.total_ns, new->timing.total_ns);
    if (first + second == 0)
        return first ? CHANGE_MIXED : CHANGE_SAME;
    return first + second > 0 ? CHANGE_WORSE : CHANGE_BETTER;
}

static void add_row(const struct comparison *comparison, GArray *rows, struct compared row)
{
    row.change = judge(comparison, row.costs);
    g_array_append_val(rows, row);
}

static void add_pin(const struct comparison *comparison, const struct pin *old,
                    const struct pin *new)
{
    g_assert(old || new);
    const struct pin *pins[SIDE_COUNT] = {old, new};
    struct compared row = {.pin = new ? new : old};
    row.id = row.pin->id;
    row.title = verdict_pin_title(comparison->profiles[SIDE_NEW], row.pin);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct pin *pin = pins[side];
        if (pin)
            row.costs[side] = cost_of(comparison->profiles[side], pin->timing,
                                      pin->lock ? pin->lock->acquisitions : FIGURE_UNKNOWN);
    }
    add_row(comparison, comparison->pins, row);
}

static void compare_pins(const struct comparison *comparison)
{
    struct profile *old = comparison->profiles[SIDE_OLD], *new = comparison->profiles[SIDE_NEW];
    g_autoptr(GHashTable) counterparts = counterparts_of_pins(old, new);
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct pin, pin, new->pins) {
        struct pin *earlier = g_hash_table_lookup(counterparts, pin);
        /* The rows of each side add up to its total, so no pin is in two. */
        add_pin(comparison, g_hash_table_add(paired, earlier) ? earlier : NULL, pin);
    }
    EACH_POINTER (const struct pin, pin, old->pins) {
        if (!g_hash_table_contains(paired, pin))
            add_pin(comparison, pin, NULL);
    }
}

static void add_lock(const struct comparison *comparison, const struct lock *old,
                     const struct lock *new)
{
    const struct lock *locks[SIDE_COUNT] = {old, new};
    struct compared row = {.lock = new ? new : old};
    row.id = row.lock->id;
    row.title = row.lock->name;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (locks[side])
            row.costs[side] =
                cost_of(comparison->profiles[side], locks[side]->wait, locks[side]->acquisitions);
    }
    add_row(comparison, comparison->locks, row);
}

static void compare_locks(const struct comparison *comparison)
{
    struct profile *old = comparison->profiles[SIDE_OLD], *new = comparison->profiles[SIDE_NEW];
    g_autoptr(GHashTable) counterparts = counterparts_of_locks(old, new);
    g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct lock, lock, new->locks) {
        struct lock *earlier = g_hash_table_lookup(counterparts, lock);
        g_hash_table_add(paired, earlier);
        add_lock(comparison, earlier, lock);
    }
    EACH_POINTER (const struct lock, lock, old->locks) {
        if (!g_hash_table_contains(paired, lock))
            add_lock(comparison, lock, NULL);
    }
}

static bool is_listed(const struct finding *finding)
{
    return finding->kind != FINDING_PIN && finding->severity != SEVERITY_NOTE;
}

static void add_finding(const struct comparison *comparison, const struct finding *finding,
                        enum change change)
{
    struct compared row = {
        .change = change, .id = finding->id, .title = finding->message, .finding = finding};
    g_array_append_val(comparison->findings, row);
}

static void compare_findings(const struct comparison *comparison)
{
    struct profile *old = comparison->profiles[SIDE_OLD], *new = comparison->profiles[SIDE_NEW];
    g_autoptr(GHashTable) unpaired = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_POINTER (const struct finding, finding, old->findings)
        g_hash_table_add(unpaired, (void *)finding->id);
    EACH_POINTER (const struct finding, finding, new->findings) {
        bool known = g_hash_table_remove(unpaired, finding->id);
        if (is_listed(finding))
            add_finding(comparison, finding, known ? CHANGE_SAME : CHANGE_NEW);
    }
    EACH_POINTER (const struct finding, finding, old->findings) {
        if (is_listed(finding) && g_hash_table_contains(unpaired, finding->id))
            add_finding(comparison, finding, CHANGE_GONE);
    }
}

static struct compared sum_rows(const struct comparison *comparison, const GArray *rows)
{
    struct compared sum = {0};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct profile *profile = comparison->profiles[side];
        struct timing timing = {0};
        EACH_VALUE (const struct compared, row, rows) {
            timing.count += row->costs[side].timing.count;
            timing.total_ns += row->costs[side].timing.total_ns;
        }
        uint64_t acquisitions = 0;
        EACH_POINTER (const struct lock, lock, profile->locks) {
            if (__builtin_add_overflow(acquisitions, lock->acquisitions, &acquisitions))
                acquisitions = FIGURE_UNKNOWN;
        }
        sum.costs[side] = cost_of(profile, timing, acquisitions);
    }
    sum.change = judge(comparison, sum.costs);
    return sum;
}

static double size_of_change(const struct comparison *comparison, const struct compared *row)
{
    return fabs((double)row->costs[SIDE_NEW].timing.total_ns -
                (double)row->costs[SIDE_OLD].timing.total_ns * comparison->old_scale);
}

static int by_importance(const void *first, const void *second, void *comparison)
{
    const struct compared *one = first, *other = second;
    if (one->change != other->change)
        return (int)one->change - (int)other->change;
    double size = size_of_change(comparison, one), other_size = size_of_change(comparison, other);
    return (size < other_size) - (size > other_size);
}

static void add_notes(const struct comparison *comparison)
{
    struct profile *old = comparison->profiles[SIDE_OLD], *new = comparison->profiles[SIDE_NEW];
    caveats_of_pair(comparison->notes, old, new, "the old run", "the new run");
    if (new->dropped_events)
        g_ptr_array_add(
            comparison->notes,
            (void *)profile_printf(new, "Pins may be missing from the new run, which lost %s.",
                                   COUNTED(new->dropped_events, "event", "events")));
    EACH_VALUE (const struct compared, row, comparison->pins) {
        if (row->pin->stripped && row->change == CHANGE_NEW) {
            g_ptr_array_add(comparison->notes, CAVEAT_STRIPPED);
            break;
        }
    }
}

void comparison_run(struct comparison *comparison)
{
    uint64_t old_ns = comparison->profiles[SIDE_OLD]->duration_ns;
    uint64_t new_ns = comparison->profiles[SIDE_NEW]->duration_ns;
    comparison->absolute |= !old_ns || !new_ns;
    comparison->old_scale = comparison->absolute ? 1 : (double)new_ns / (double)old_ns;
    comparison->pins = g_array_new(false, false, sizeof(struct compared));
    comparison->locks = g_array_new(false, false, sizeof(struct compared));
    comparison->findings = g_array_new(false, false, sizeof(struct compared));
    comparison->notes = g_ptr_array_new();

    compare_pins(comparison);
    compare_locks(comparison);
    compare_findings(comparison);
    g_array_sort_with_data(comparison->pins, by_importance, comparison);
    g_array_sort_with_data(comparison->locks, by_importance, comparison);
    g_array_sort_with_data(comparison->findings, by_importance, comparison);
    comparison->all_pins = sum_rows(comparison, comparison->pins);
    comparison->all_waits = sum_rows(comparison, comparison->locks);
    add_notes(comparison);
}

void comparison_clear(struct comparison *comparison)
{
    g_array_unref(comparison->pins);
    g_array_unref(comparison->locks);
    g_array_unref(comparison->findings);
    g_ptr_array_unref(comparison->notes);
}
