#include "analysis/gate.h"

#include "analysis/baseline.h"
#include "analysis/caveats.h"
#include "analysis/gaps.h"
#include "analysis/ignore.h"
#include "analysis/verdict_items.h"
#include "profile/words.h"

#define CLASS_LOADING "It is inside the JVM's own class loading."

struct gate {
    struct profile *profile;
    const struct gate_rules *rules;
    const struct baseline *baseline; /* or NULL */
    struct verdict *verdict;
};

static void judge_pin(const struct gate *gate, struct verdict_item *item)
{
    const struct pin *pin = item->pin;
    if (pin->maybe_preempted || stack_is_class_loading(pin->stack)) {
        item->outcome = OUTCOME_ALLOWED;
        item->why = pin->maybe_preempted ? "Preemption alone could explain it." : CLASS_LOADING;
    } else if (gate->baseline) {
        enum novelty novelty = baseline_judge_pin(gate->baseline, pin, &item->why);
        if (novelty == NOVELTY_KNOWN)
            item->outcome = OUTCOME_KNOWN;
        else
            item->label = novelty == NOVELTY_NEW ? "new pin" : "worse pin";
    }
}

static void judge_pins(const struct gate *gate)
{
    g_autoptr(GHashTable) findings = g_hash_table_new(NULL, NULL);
    EACH_POINTER (struct finding, finding, gate->profile->findings)
        g_hash_table_insert(findings, (void *)finding->pin, finding);
    EACH_POINTER (const struct pin, pin, gate->profile->pins)
        judge_pin(gate, verdict_add_pin(gate->verdict, gate->profile, pin,
                                        g_hash_table_lookup(findings, pin)));
}

static void judge_finding(const struct gate *gate, const struct finding *finding)
{
    struct verdict_item *item = verdict_add_finding(gate->verdict, gate->profile, finding);
    if (finding->hides_pins)
        item->outcome = OUTCOME_INCOMPLETE;
    if (!gate->baseline)
        return;
    /* A baseline of a wrapper script alone must not excuse the program under it for ever. */
    if (finding->hides_pins && !gate->profile->locks->len)
        return;
    bool known = baseline_knows_finding(gate->baseline, finding);
    item->why = known ? NULL : "It is not in the baseline.";
    if (known)
        item->outcome = OUTCOME_KNOWN;
    else
        item->label = profile_printf(gate->profile, "new %s", item->label);
}

static void judge_findings(const struct gate *gate)
{
    EACH_POINTER (const struct finding, finding, gate->profile->findings) {
        if (finding->severity == SEVERITY_ERROR || finding->hides_pins)
            judge_finding(gate, finding);
    }
}

static bool only_class_loading_waits(const struct lock *lock)
{
    EACH_POINTER (const struct waiter, waiter, lock->waiters) {
        if (!stack_is_class_loading(waiter->stack))
            return false;
    }
    return lock->waiters->len > 0;
}

static void judge_waits(const struct gate *gate)
{
    uint64_t limit_ns = gate->rules->max_wait_p99_ns;
    EACH_POINTER (const struct lock, lock, gate->profile->locks) {
        if (lock->wait.p99_ns <= limit_ns)
            continue;
        struct verdict_item *item = verdict_add_wait(gate->verdict, gate->profile, lock);
        item->why = profile_printf(gate->profile, "--max-wait-p99 is %s.", DURATION(limit_ns));
        if (only_class_loading_waits(lock)) {
            item->outcome = OUTCOME_ALLOWED;
            item->why = CLASS_LOADING;
        }
    }
}

static void apply_max_pins(const struct gate *gate)
{
    uint64_t calls = 0;
    EACH_POINTER (const struct verdict_item, item, gate->verdict->items) {
        if (item->pin && item->outcome == OUTCOME_FAILED)
            calls += item->pin->timing.count;
    }
    uint64_t limit = gate->rules->max_pins;
    if (!limit || !calls)
        return;

    const char *why = profile_printf(gate->profile, "Pins made %s, and --max-pins allows %s.",
                                     COUNTED(calls, "call", "calls"), COUNT(limit));
    if (calls > limit) {
        g_ptr_array_add(gate->verdict->notes, (void *)why);
        return;
    }
    EACH_POINTER (struct verdict_item, item, gate->verdict->items) {
        if (item->pin && item->outcome == OUTCOME_FAILED) {
            item->outcome = OUTCOME_ALLOWED;
            item->why = why;
        }
    }
}

static void list_fixed(const struct gate *gate)
{
    struct profile *before = gate->rules->baseline;
    EACH_POINTER (const struct finding, finding, before->findings) {
        if (baseline_finding_is_fixed(gate->baseline, finding))
            verdict_add_finding(gate->verdict, before, finding)->outcome = OUTCOME_FIXED;
    }
    EACH_POINTER (const struct pin, pin, before->pins) {
        if (baseline_pin_is_fixed(gate->baseline, pin))
            verdict_add_pin(gate->verdict, before, pin, NULL)->outcome = OUTCOME_FIXED;
    }
}

static void note_stripped(const struct gate *gate)
{
    EACH_POINTER (const struct verdict_item, item, gate->verdict->items) {
        if (item->pin && item->pin->stripped) {
            g_ptr_array_add(gate->verdict->notes, CAVEAT_STRIPPED);
            return;
        }
    }
}

static const char *describe_scope(struct profile *profile)
{
    unsigned processes = 0;
    EACH_POINTER (const struct process, process, profile->processes)
        processes += process->selected && !process->execed;
    return profile_printf(profile, "Checked %s in %s over %s, for pins of %s or more.",
                          COUNTED(profile->locks->len, "lock", "locks"),
                          COUNTED(processes, "process", "processes"),
                          DURATION(profile->duration_ns), DURATION(profile->min_pin_ns));
}

struct verdict *gate_judge(struct profile *profile, const struct gate_rules *rules)
{
    g_autoptr(Baseline) baseline = rules->baseline ? baseline_new(rules->baseline, profile) : NULL;
    struct gate gate = {profile, rules, baseline, verdict_new()};
    struct verdict *verdict = gate.verdict;

    judge_findings(&gate);
    judge_pins(&gate);
    judge_waits(&gate);
    if (rules->ignored)
        ignore_apply(verdict, profile, rules->ignored);
    apply_max_pins(&gate);
    gaps_add(verdict, profile);

    /* What was not looked at cannot be called fixed. */
    if (baseline && verdict_is_complete(verdict) &&
        !caveats_filters_differ(rules->baseline, profile))
        list_fixed(&gate);
    if (baseline)
        caveats_of_pair(verdict->notes, rules->baseline, profile, "the baseline", "this run");
    caveats_of_run(verdict->notes, profile);
    note_stripped(&gate);
    verdict->scope = describe_scope(profile);
    verdict_finish(verdict);
    return verdict;
}
