/* Blame, chains, holds and filters, from the shim to the JSON. */
#include "hooks/bounds.h"

#define SOURCE "tests/hooks/programs/scenes.c"

static struct outcome play(const char *scene, const char *setting)
{
    return RUN_OK(.argv = ARGS(test_program("hooks/scenes"), scene), .env = ARGS(setting),
                  .profiled = true);
}

static void check_crowd(const char *setting)
{
    struct outcome run = play("crowd", setting);
    json_t *report = report_json(run.runs, NULL), *measured = json_parse(run.out);
    json_t *lock = report_lock(report, "outer_lock");
    expect_int(lock, "acquisitions", 6, "crowd");
    expect_int(lock, "wait.count", 5, "crowd");
    assert_within_2_percent(json_int_at(lock, "wait.total_ns"), measured, "the waits");
    assert_within_2_percent(json_int_at(lock, "holders.0.blamed_ns"), measured, "the blame");
    json_t *pin = report_pin(report, "outer_lock", "usleep");
    expect_int(pin, "waiting_threads", 5, "pin");
    expect_int(pin, "blamed_ns", 5 * json_int_at(pin, "total_ns"), "pin");
    expect_int(pin, "stack.0.line", source_line(SOURCE, "sleeps under it"), "pin");
    expect_int(pin, "acquired_at.0.line", source_line(SOURCE, "takes it"), "pin");
}

Test(scenes, charges_five_waiters_to_the_one_holder)
{
    check_crowd(NULL);
}

Test(scenes, gives_the_same_answers_when_tracing)
{
    check_crowd("LOCKPROF_TRACE=1");
}

Test(scenes, follows_a_chain_to_its_root)
{
    struct outcome run = play("chain", NULL);
    json_t *report = report_json(run.runs, NULL), *measured = json_parse(run.out);
    json_t *middle = json_at(report_lock(report, "outer_lock"), "holders.0");
    json_t *root = json_at(report_lock(report, "inner_lock"), "holders.0");
    expect_frame(middle, "stack", "middle", "chain");
    expect_frame(root, "stack", "chain", "chain");
    assert_within_2_percent(json_int_at(middle, "blamed_ns"), measured, "the middle's blame");
    long long moved_ns = json_int_at(root, "caused_ns") - json_int_at(root, "blamed_ns");
    assert_within_2_percent(moved_ns, measured, "what the root caused");
    expect_int(middle, "caused_ns", json_int_at(middle, "blamed_ns") - moved_ns, "chain");
    assert_contains(json_text_at(report_finding(report, "contention"), "message"),
                    "outer_lock made 5 threads wait");
}

Test(scenes, shares_blame_among_readers)
{
    struct outcome run = play("readers", NULL);
    json_t *lock = report_lock(report_json(run.runs, NULL), "table_lock");
    json_t *measured = json_parse(run.out);
    cr_assert_eq(json_size_at(lock, "holders"), 2);
    assert_within_2_percent(json_int_at(lock, "wait.blamed_ns"), measured, "the blame");
    assert_within_2_percent(2 * json_int_at(lock, "holders.1.blamed_ns"), measured, "a half");
}

Test(scenes, counts_a_mutex_kept_after_the_signal_as_a_wait)
{
    struct outcome run = play("reacquire", NULL);
    json_t *report = report_json(run.runs, NULL), *lock = report_lock(report, "outer_lock");
    json_t *measured = json_parse(run.out);
    expect_int(lock, "wait.count", 1, "reacquire");
    assert_within_2_percent(json_int_at(lock, "wait.total_ns"), measured, "the wait");
    assert_within_2_percent(json_int_at(lock, "holders.0.blamed_ns"), measured, "the blame");
    expect_frame(lock, "holders.0.stack", "reacquire", "reacquire");
    /* Had the sleeper's hold gone on through its condition wait, it would be the longer. */
    expect_frame(lock, "hold_sites.0.acquired_at", "reacquire", "reacquire");
    cr_assert_eq(json_size_at(report, "pins"), 0);
}

Test(scenes, times_a_recursive_hold_from_the_outermost_acquire)
{
    struct outcome run = play("recursion", NULL);
    json_t *lock = report_lock(report_json(run.runs, NULL), "recursive_lock");
    expect_int(lock, "acquisitions", 3, "recursion");
    expect_int(lock, "hold.count", 1, "recursion");
    assert_within_2_percent(json_int_at(lock, "hold.total_ns"), json_parse(run.out), "the hold");
}

Test(scenes, filters_by_thread_lock_and_threshold)
{
    const char *runs = play("crowd", NULL).runs;
    json_t *first = report_json(runs, ARGS("--thread", "^first$"));
    expect_int(report_lock(first, "outer_lock"), "wait.count", 1, "--thread");
    expect_frame(report_lock(first, "outer_lock"), "holders.0.stack", "crowd", "--thread");
    cr_assert_eq(json_size_at(first, "pins"), 0);
    cr_assert_str_eq(json_text_at(first, "filters.thread"), "^first$");

    json_t *other = report_json(runs, ARGS("--lock", "inner"));
    cr_assert_eq(json_size_at(other, "locks") + json_size_at(other, "findings"), 0);

    json_t *lenient = report_json(runs, ARGS("--min-pin", "1h"));
    cr_assert_eq(json_size_at(lenient, "pins"), 0);
    cr_assert_not_null(json_find(json_at(lenient, "blocks"), "call", "usleep"));
}
