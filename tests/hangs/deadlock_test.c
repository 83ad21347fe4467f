#include <signal.h>

#include "hangs/scenes.h"

struct deadlock {
    const char *scenario;
    size_t living;
    const char *cycle;
    const char *victims;
    const char *words; /* of the sentence */
    const char *fix;
};

static struct standstill expect_deadlock(struct deadlock expected)
{
    struct standstill still =
        standstill_of(SCENARIO("deadlocks", expected.scenario), expected.living);
    EACH_VIEW (view, still) {
        json_t *finding = only_finding(view->report, "deadlock", "error");
        cr_assert_str_eq(names_in(view, finding, "threads"), expected.cycle);
        cr_assert_str_eq(names_in(view, finding, "victims"), expected.victims);
        assert_contains(json_text_at(finding, "message"), expected.words);
        assert_contains(json_text_at(finding, "fix"), expected.fix);
        assert_no_finding(view->report, "lock-order");
        assert_no_finding(view->report, "abandoned-lock");
    }
    cr_assert_str_eq(json_text_at(report_finding(still.views[0].report, "deadlock"), "id"),
                     json_text_at(report_finding(still.views[1].report, "deadlock"), "id"));
    return still;
}

static void expect_no_deadlock(const char *scenario, size_t living)
{
    struct standstill still = standstill_of(SCENARIO("deadlocks", scenario), living);
    EACH_VIEW (view, still)
        assert_no_error_finding(view->report);
}

Test(deadlock, names_the_cycle_alone_and_the_others_as_victims)
{
    struct standstill still =
        expect_deadlock((struct deadlock){"two_mutexes", 6, "backward forward", "bystander*3",
                                          "holds lock_a and waits for lock_b", "one order"});
    json_t *finding = report_finding(still.views[1].report, "deadlock");
    cr_assert(finding_has_lock(finding, "lock_a") && finding_has_lock(finding, "lock_b"));
    cr_assert(finding_shows(finding, "take_both"));
    cr_assert_eq(REPORT("check", still.runs).status, 1);
}

Test(deadlock, finds_a_ring_of_forty)
{
    expect_deadlock((struct deadlock){"ring", 41, "diner*40", "", "40 threads", "fixed order"});
}

Test(deadlock, finds_a_relock)
{
    expect_deadlock(
        (struct deadlock){"relock", 1, "main", "", "waits for itself", "Release lock_a"});
}

Test(deadlock, finds_an_upgrade)
{
    expect_deadlock((struct deadlock){"upgrade", 1, "main", "", "read lock", "cannot be upgraded"});
}

Test(deadlock, goes_through_a_read_hold)
{
    expect_deadlock((struct deadlock){"reader_and_writer", 2, "main reader", "",
                                      "waits to write table_lock", "one order"});
}

Test(deadlock, finds_a_second_read_behind_a_waiting_writer)
{
    expect_deadlock((struct deadlock){"reread_behind_writer", 2, "main writer", "",
                                      "behind a writer", "keeps new readers out"});
}

Test(deadlock, goes_through_a_join)
{
    expect_deadlock((struct deadlock){"join_under_lock", 2, "main worker", "", "joins worker",
                                      "Release lock_a"});
}

Test(deadlock, goes_through_the_mutex_of_a_condition)
{
    expect_deadlock((struct deadlock){"join_a_condition_waiter", 2, "main worker", "",
                                      "to leave its condition wait", "Release lock_a"});
}

Test(deadlock, goes_through_file_locks_of_two_processes)
{
    expect_deadlock((struct deadlock){"files", 2, "main*2", "", "a.lock", "one order"});
}

Test(deadlock, goes_through_mutexes_that_two_processes_share)
{
    expect_deadlock((struct deadlock){"shared_mutexes", 2, "main*2", "", "2 threads", "order"});
}

Test(deadlock, goes_through_a_wait_for_a_child)
{
    expect_deadlock((struct deadlock){"child_wants_parents_file", 2, "main*2", "",
                                      "waits for its child", "before waiting for the child"});
}

Test(deadlock, finds_a_child_forked_while_another_thread_held_its_lock)
{
    expect_deadlock(
        (struct deadlock){"held_at_fork", 3, "main", "", "thread holder", "posix_spawn"});
}

Test(deadlock, finds_a_child_that_locks_what_it_inherited)
{
    expect_deadlock(
        (struct deadlock){"relock_after_fork", 2, "main", "", "its own hands", "Release lock_a"});
}

Test(deadlock, is_not_a_wait_for_the_thread_that_inherited_the_lock)
{
    expect_no_deadlock("inherited_and_wanted", 3);
}

Test(deadlock, is_not_a_cycle_with_a_timeout)
{
    expect_no_deadlock("timed_cycle", 2);
}

Test(deadlock, is_not_a_chain_behind_a_sleeper)
{
    expect_no_deadlock("chain", 3);
}

Test(deadlock, is_not_a_mutex_that_another_thread_unlocks)
{
    expect_no_deadlock("mutex_as_semaphore", 1);
}

Test(deadlock, is_not_two_flock_conversions)
{
    expect_no_deadlock("flock_upgrades", 3);
}

Test(deadlock, is_not_a_line_of_waits_for_different_bytes_of_a_file)
{
    expect_no_deadlock("byte_ranges", 3);
}

Test(deadlock, is_not_seen_in_any_snapshot_of_a_busy_program)
{
    struct process *process = START(.argv = SCENARIO("deadlocks", "busy"), .profiled = true);
    process_wait_for_line(process, "busy");
    for (int i = 0; i < 5; i++)
        assert_no_error_finding(report_json(process->runs, NULL));
    process_kill(process, SIGKILL);
    json_t *report = report_json(process->runs, NULL);
    assert_no_error_finding(report);
    cr_assert_gt(json_int_at(report, "locks.0.acquisitions"), 0);
}
