/* What fails against a baseline, on reports with chosen figures. */
#include "gate/reports.h"

#define PROFILE(...) report_profile(sample_report(MS(1000), SAMPLES(__VA_ARGS__)))
#define USUAL        \
    {                \
        .count = 100 \
    }

static const char *judge(struct profile *profile, struct gate_rules rules)
{
    if (!rules.max_wait_p99_ns)
        rules.max_wait_p99_ns = NO_LIMIT;
    g_autoptr(Verdict) verdict = gate_judge(profile, &rules);
    return kept(verdict_headline(verdict));
}

#define assert_verdict(wanted, profile, ...)                                     \
    do {                                                                         \
        const char *headline = judge(profile, (struct gate_rules){__VA_ARGS__}); \
        cr_assert_str_eq(headline, wanted, "%s", headline);                      \
    } while (0)

Test(rules, any_pin_fails_unless_preemption_could_explain_it)
{
    assert_verdict("failed: 1 pin", PROFILE({.count = 1, .each_ns = US(101)}), 0);
    assert_verdict("passed (1 allowed)",
                   PROFILE({.count = 1, .quick_calls = 999, .maybe_preempted = true}), 0);
}

Test(rules, max_pins_counts_calls_across_rows)
{
    struct profile *profile = PROFILE({.count = 3}, {.call = "send", .count = 4},
                                      {.call = "write", .count = 50, .maybe_preempted = true});
    assert_verdict("passed (3 allowed)", profile, .max_pins = 7);
    assert_verdict("failed: 2 pins (1 allowed)", profile, .max_pins = 6);
    assert_verdict("passed (2 allowed, 1 known)", profile, .max_pins = 4,
                   .baseline = PROFILE({.count = 3}));
}

Test(rules, a_limit_on_waits_is_opt_in_and_ignores_the_baseline)
{
    struct profile *profile = PROFILE({.no_pin = true, .wait_ns = MS(200)});
    assert_verdict("passed", profile, 0);
    assert_verdict("passed", profile, .max_wait_p99_ns = MS(20));
    assert_verdict("failed: 1 slow lock", profile, .max_wait_p99_ns = MS(19), .baseline = profile);
}

Test(rules, a_busy_machine_or_a_longer_test_is_not_worse)
{
    struct profile *before = PROFILE({.each_ns = MS(1)});
    assert_verdict("passed (1 known)", PROFILE({.each_ns = MS(9)}), .baseline = before);
    assert_verdict("passed (1 known)", PROFILE({.count = 1, .each_ns = MS(80)}),
                   .baseline = before);
    assert_verdict("passed (1 known)",
                   PROFILE({.each_ns = MS(1), .count = 5000, .acquisitions = 50000}),
                   .baseline = before);
}

Test(rules, a_much_slower_or_more_frequent_pin_is_worse)
{
    struct profile *before = PROFILE(USUAL);
    assert_verdict("failed: 1 worse pin", PROFILE({.each_ns = MS(20)}), .baseline = before);
    assert_verdict("failed: 1 worse pin", PROFILE({.count = 300}), .baseline = before);
}

Test(rules, a_call_that_hovers_is_neither_new_nor_fixed)
{
    struct profile *under = PROFILE({.call = "usleep", .each_ns = US(90), .no_pin = true});
    struct profile *over = PROFILE({.call = "usleep", .each_ns = US(110)});
    assert_verdict("passed (1 known)", over, .baseline = under);
    assert_verdict("passed", under, .baseline = over);
}

Test(rules, a_call_that_was_slow_by_chance_is_not_fixed)
{
    struct profile *quick = PROFILE({.count = 1, .each_ns = US(5), .no_pin = true});
    assert_verdict("passed", quick, .baseline = PROFILE({.count = 1}));
    assert_verdict("passed", quick, .baseline = PROFILE({.call = "pthread_cond_wait", .count = 1}));
    assert_verdict("passed (1 fixed)", quick, .baseline = PROFILE(USUAL));
    assert_verdict("passed (1 fixed)", quick, .baseline = PROFILE({.call = "fsync", .count = 1}));
}

Test(rules, one_slow_sync_on_a_shared_disk_is_not_worse)
{
    assert_verdict("passed (1 known)", PROFILE({.call = "fsync", .count = 1, .each_ns = MS(600)}),
                   .baseline = PROFILE({.call = "fsync", .count = 1}));
}

Test(rules, a_quick_call_that_has_begun_to_block_is_new)
{
    assert_verdict("failed: 1 new pin", PROFILE({.each_ns = MS(1)}),
                   .baseline = PROFILE({.each_ns = US(3), .no_pin = true}));
    assert_verdict("failed: 1 new pin", PROFILE({.each_ns = MS(1)}),
                   .baseline = PROFILE({.count = 1, .quick_calls = 99, .maybe_preempted = true}));
}

Test(rules, a_slow_call_that_moves_under_a_lock_is_new_and_back_is_fixed)
{
    struct profile *outside = PROFILE({.no_pin = true}), *inside = PROFILE(USUAL);
    assert_verdict("failed: 1 new pin", inside, .baseline = outside);
    assert_verdict("passed (1 fixed)", outside, .baseline = inside);
}

Test(rules, a_file_lock_that_gains_a_waiter_is_not_new)
{
    assert_verdict("passed (1 known)", PROFILE({.lock_kind = "file"}),
                   .baseline = PROFILE({.lock_kind = "file", .no_pin = true}));
}

Test(rules, a_pin_is_followed_through_renames_and_tail_calls)
{
    struct profile *before = PROFILE({.chain = "ask;post;serve;main", .line = 5});
    assert_verdict("passed (1 known)", PROFILE({.chain = "ask;post;handle;main"}),
                   .baseline = before);
    assert_verdict("passed (1 known)", PROFILE({.chain = "ask;post;main"}), .baseline = before);
    assert_verdict("passed (1 known)", PROFILE({.chain = "query;post;serve;main", .line = 5}),
                   .baseline = before);
    assert_verdict("passed (1 known)", PROFILE({.lock = "renamed", .chain = "ask;post;serve;main"}),
                   .baseline = before);
}

Test(rules, a_fixed_pin_does_not_excuse_another)
{
    struct profile *before = PROFILE(USUAL);
    assert_verdict("failed: 1 new pin (1 fixed)", PROFILE({.chain = "fetch;post;main"}),
                   .baseline = before);
    assert_verdict("failed: 1 new pin (1 fixed)", PROFILE({.call = "fsync"}), .baseline = before);
    assert_verdict("failed: 1 new pin (1 known)", PROFILE(USUAL, {.chain = "ask;refund;main"}),
                   .baseline = before);
}

Test(rules, the_jvms_class_loading_is_allowed_but_not_the_programs)
{
    assert_verdict(
        "passed (1 allowed)",
        PROFILE({.chain = "java.util.zip.ZipFile.getEntry;"
                          "jdk.internal.loader.BuiltinClassLoader.loadClass;shop.Main.run"}),
        0);
    assert_verdict("failed: 1 pin",
                   PROFILE({.chain = "shop.Loader.findClass;java.lang.ClassLoader.loadClass"}), 0);
}

Test(rules, lost_events_never_pass_and_fix_nothing)
{
    struct profile *profile = PROFILE({.no_pin = true});
    profile->dropped_events = 1;
    assert_verdict("cannot pass: data is missing", profile, .baseline = PROFILE(USUAL));
}
