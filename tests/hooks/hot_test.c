/* What the hot path's short cuts must not change. */
#include "hooks/bounds.h"

enum { ROUNDS = 500000, LONG_NS = 50000000 };

static json_t *profile(const char *scene)
{
    struct outcome run = RUN_OK(.argv = ARGS(test_program("hooks/hot"), scene), .profiled = true);
    json_t *report = report_json(run.runs, NULL);
    assert_no_error_finding(report);
    return report;
}

Test(hot, a_lock_released_out_of_turn_is_not_the_one_pinned)
{
    json_t *report = profile("out-of-turn");
    expect_int(report, "locks.0.acquisitions", ROUNDS, "one lock");
    expect_int(report, "locks.1.acquisitions", ROUNDS, "the other");
    cr_assert_eq(json_size_at(report, "pins"), 1, "%s", json_show(report));
    cr_expect_str_eq(json_text_at(report, "pins.0.lock"), "second");
    expect_int(report, "pins.0.count", 1, "the pin");
    expect_frame(report, "pins.0.acquired_at", "hand_over", "the pin");
}

Test(hot, a_burst_is_blamed_for_its_long_hold_and_not_for_its_pause)
{
    json_t *lock = json_at(profile("burst"), "locks.0");
    expect_int(lock, "acquisitions", ROUNDS + 2, "the lock");
    expect_int(lock, "wait.count", 1, "the lock");
    cr_expect_geq(json_int_at(lock, "wait.blamed_ns"), LONG_NS, "%s", json_show(lock));
    cr_expect_geq(json_int_at(lock, "wait.handoff_ns"), LONG_NS * 0.98, "%s", json_show(lock));
    expect_frame(lock, "holders.0.stack", "hold_first", "the holder");
}

Test(hot, reentries_timed_locks_and_tries_are_counted_exactly)
{
    json_t *report = profile("other-ways");
    expect_int(report_lock(report, "recursive"), "acquisitions", 3L * ROUNDS, "recursive");
    expect_int(report_lock(report, "recursive"), "hold.count", ROUNDS, "recursive");
    expect_int(report_lock(report, "first"), "acquisitions", ROUNDS, "timed");
    expect_int(report_lock(report, "spinner"), "acquisitions", ROUNDS, "tried");
    cr_assert_eq(json_size_at(report, "pins"), 1, "%s", json_show(report));
    expect_int(report_pin(report, "recursive", "usleep"), "count", 2, "the pin");
}
