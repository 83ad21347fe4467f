#include "analysis/baseline.h"

#include "analysis/counterparts.h"
#include "profile/words.h"

#define MS(count) ((uint64_t)(count)*1000000)

enum {
    SLOWER_FACTOR = 4,
    MORE_CALLS_FACTOR = 3,
    MORE_CALLS_AT_LEAST = 10,
    FEW_CALLS = 5,    /* a busy machine can delay every one of fewer than this */
    HOVER_FACTOR = 4, /* a call this close to the threshold can fall on either side */
};

struct baseline {
    struct profile *before;
    struct profile *now;
    uint64_t threshold_ns;
    GHashTable *counterparts;
    GHashTable *pins_still_there;
    GHashTable *quick_sites; /* struct site_calls, of the baseline's calls below the threshold */
    GHashTable *block_sites; /* of all its calls that were no pins */
    GHashTable *quick_sites_now;
    GHashTable *lock_names;
    GHashTable *findings_before;
    GHashTable *findings_now;
};

/* All calls from one place, pins or not. */
struct site_calls {
    uint64_t count;
    uint64_t typical_ns;
    uint64_t acquisitions; /* of the lock; 0 if unknown */
};

static GHashTable *finding_ids(const struct profile *profile)
{
    GHashTable *ids = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_POINTER (const struct finding, finding, profile->findings) {
        if (finding->severity != SEVERITY_WARNING)
            g_hash_table_add(ids, (void *)finding->id);
    }
    return ids;
}

/* A call that was too quick to be a pin is recorded without its locks, so it may have been under
 * one all along. A slower one that is no pin was certainly under none. */
static GHashTable *index_quick_blocks(struct profile *profile, uint64_t threshold_ns)
{
    GHashTable *sites = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    EACH_POINTER (const struct block, block, profile->blocks) {
        if (block->timing.max_ns >= threshold_ns)
            continue;
        const char *key = counterparts_site(profile, block->call, block->stack);
        struct site_calls *calls = g_hash_table_lookup(sites, key);
        if (!calls) {
            calls = g_new0(struct site_calls, 1);
            g_hash_table_insert(sites, (void *)key, calls);
        }
        calls->count += block->timing.count;
        calls->typical_ns = MAX(calls->typical_ns, block->timing.p50_ns);
    }
    return sites;
}

struct baseline *baseline_new(struct profile *before, struct profile *now)
{
    struct baseline *baseline = g_new(struct baseline, 1);
    *baseline = (struct baseline){
        .before = before,
        .now = now,
        .threshold_ns = now->min_pin_ns,
        .counterparts = counterparts_of_pins(before, now),
        .pins_still_there = g_hash_table_new(NULL, NULL),
        .quick_sites = index_quick_blocks(before, before->min_pin_ns),
        .quick_sites_now = index_quick_blocks(now, now->min_pin_ns),
        .block_sites = g_hash_table_new(g_str_hash, g_str_equal),
        .lock_names = counterparts_lock_names(before),
        .findings_before = finding_ids(before),
        .findings_now = finding_ids(now),
    };
    EACH_POINTER (const struct block, block, before->blocks)
        g_hash_table_add(baseline->block_sites,
                         (void *)counterparts_site(before, block->call, block->stack));
    EACH_POINTER (struct pin, pin, now->pins)
        g_hash_table_add(baseline->pins_still_there,
                         g_hash_table_lookup(baseline->counterparts, pin));
    return baseline;
}

void baseline_free(struct baseline *baseline)
{
    g_hash_table_unref(baseline->counterparts);
    g_hash_table_unref(baseline->pins_still_there);
    g_hash_table_unref(baseline->quick_sites);
    g_hash_table_unref(baseline->quick_sites_now);
    g_hash_table_unref(baseline->block_sites);
    g_hash_table_unref(baseline->lock_names);
    g_hash_table_unref(baseline->findings_before);
    g_hash_table_unref(baseline->findings_now);
    g_free(baseline);
}

static bool is_mostly_slow(const struct pin *pin)
{
    return pin->timing.count > pin->quick_calls;
}

static struct site_calls calls_of(const struct pin *pin, const struct profile *profile)
{
    bool counted = pin->lock && pin->lock->acquisitions != FIGURE_UNKNOWN;
    return (struct site_calls){
        .count = pin->timing.count + pin->quick_calls,
        .typical_ns = is_mostly_slow(pin) ? pin->timing.p50_ns : profile->min_pin_ns,
        .acquisitions = counted ? pin->lock->acquisitions : 0,
    };
}

static bool is_much_slower(const struct pin *pin, uint64_t before_ns, uint64_t noise_ns)
{
    if (pin->timing.count < FEW_CALLS)
        noise_ns = call_family(pin->call) == FAMILY_SYNC ? MS(1000) : MS(100);
    return is_mostly_slow(pin) && pin->timing.p50_ns / SLOWER_FACTOR >= before_ns &&
           pin->timing.p50_ns >= before_ns + noise_ns;
}

/* More threads or a longer test make more calls, but no more for each acquisition. */
static bool is_much_more_frequent(struct site_calls before, struct site_calls now)
{
    if (!before.acquisitions || !now.acquisitions || now.count / MORE_CALLS_FACTOR < before.count ||
        now.count - before.count < MORE_CALLS_AT_LEAST)
        return false;
    return (double)now.count / (double)now.acquisitions >=
           MORE_CALLS_FACTOR * (double)before.count / (double)before.acquisitions;
}

/* A call that was far below the threshold and now mostly blocks has changed in kind. */
static bool has_begun_to_block(const struct baseline *baseline, const struct pin *pin,
                               uint64_t before_ns)
{
    return before_ns < baseline->threshold_ns / HOVER_FACTOR && !pin->maybe_preempted &&
           is_much_slower(pin, baseline->threshold_ns, 0);
}

static enum novelty judge_against_quick_calls(const struct baseline *baseline,
                                              const struct pin *pin, uint64_t before_ns,
                                              const char **why)
{
    if (has_begun_to_block(baseline, pin, before_ns) || is_much_slower(pin, before_ns, MS(10))) {
        *why = profile_printf(baseline->now, "In the baseline this call took %s and was no pin.",
                              DURATION(before_ns));
        return NOVELTY_NEW;
    }
    *why = profile_printf(baseline->now,
                          "The baseline has this call too, at %s. Chance could explain the rise.",
                          DURATION(before_ns));
    return NOVELTY_KNOWN;
}

/* A file lock makes pins only while someone waits for it, which is a matter of chance. */
static bool may_have_lacked_a_waiter(const struct baseline *baseline, const struct pin *pin,
                                     const char *site)
{
    return pin->lock && pin->lock->kind == LOCK_FILE &&
           g_hash_table_contains(baseline->lock_names, pin->lock->name) &&
           g_hash_table_contains(baseline->block_sites, site);
}

static enum novelty judge_unmatched(const struct baseline *baseline, const struct pin *pin,
                                    const char **why)
{
    const char *site = counterparts_site(baseline->now, pin->call, pin->stack);
    if (may_have_lacked_a_waiter(baseline, pin, site)) {
        *why = "The baseline has this call and this file lock too, with nobody waiting.";
        return NOVELTY_KNOWN;
    }
    const struct site_calls *quick = g_hash_table_lookup(baseline->quick_sites, site);
    if (quick)
        return judge_against_quick_calls(baseline, pin, quick->typical_ns, why);
    *why = "It is not in the baseline.";
    return NOVELTY_NEW;
}

enum novelty baseline_judge_pin(const struct baseline *baseline, const struct pin *pin,
                                const char **why)
{
    struct profile *profile = baseline->now;
    const struct pin *earlier = g_hash_table_lookup(baseline->counterparts, pin);
    if (!earlier || (earlier->maybe_preempted && earlier->quick_calls))
        return judge_unmatched(baseline, pin, why);

    struct site_calls before = calls_of(earlier, baseline->before);
    struct site_calls now = calls_of(pin, profile);
    if (is_much_slower(pin, before.typical_ns, MS(10))) {
        *why = profile_printf(profile, "Its median rose from %s in the baseline to %s.",
                              DURATION(before.typical_ns), DURATION(now.typical_ns));
        return NOVELTY_WORSE;
    }
    if (is_much_more_frequent(before, now)) {
        *why = profile_printf(profile, "Its calls rose from %s in %s acquisitions to %s in %s.",
                              COUNT(before.count), COUNT(before.acquisitions), COUNT(now.count),
                              COUNT(now.acquisitions));
        return NOVELTY_WORSE;
    }
    *why = NULL;
    return NOVELTY_KNOWN;
}

bool baseline_knows_finding(const struct baseline *baseline, const struct finding *finding)
{
    return g_hash_table_contains(baseline->findings_before, finding->id);
}

/* A program makes these calls only if it loses a race, so a rare one comes and goes. */
static bool is_rare_race(const struct pin *pin)
{
    enum call_family family = call_family(pin->call);
    return (family == FAMILY_CONDITION || family == FAMILY_FUTEX) && !is_much_slower(pin, 0, 0);
}

bool baseline_pin_is_fixed(const struct baseline *baseline, const struct pin *pin)
{
    if (g_hash_table_contains(baseline->pins_still_there, pin) || pin->maybe_preempted ||
        is_rare_race(pin))
        return false;
    const char *site = counterparts_site(baseline->before, pin->call, pin->stack);
    if (g_hash_table_contains(baseline->quick_sites_now, site))
        return is_much_slower(pin, baseline->threshold_ns, 0);
    return pin->timing.p50_ns >= baseline->threshold_ns;
}

bool baseline_finding_is_fixed(const struct baseline *baseline, const struct finding *finding)
{
    return finding->severity == SEVERITY_ERROR &&
           !g_hash_table_contains(baseline->findings_now, finding->id);
}
