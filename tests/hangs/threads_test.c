#include "hangs/scenes.h"

static const char *const SOURCE = "tests/hangs/programs/deadlocks.c";

static json_t *thread_named(const struct view *view, const char *name)
{
    json_t *thread = json_find(view->threads, "name", name);
    cr_assert(thread, "no thread %s in %s", name, json_show(view->threads));
    return thread;
}

Test(threads, gives_holds_waits_and_owners_live_and_after_sigkill)
{
    struct standstill still = standstill_of(SCENARIO("deadlocks", "two_mutexes"), 6);
    EACH_VIEW (view, still) {
        json_t *forward = thread_named(view, "forward"), *backward = thread_named(view, "backward");
        cr_assert_eq(json_array_size(view->threads), 6);
        cr_assert_eq(json_size_at(forward, "holds"), 1);
        cr_assert_str_eq(json_text_at(forward, "holds.0"), "lock_a");
        cr_assert_eq(json_int_at(forward, "acquired_at.0.0.line"),
                     source_line(SOURCE, "lock(pair->first)"));
        cr_assert_str_eq(json_text_at(forward, "blocked.call"), "pthread_mutex_lock");
        cr_assert_str_eq(json_text_at(forward, "blocked.lock"), "lock_b");
        cr_assert_eq(json_int_at(forward, "blocked.stack.0.line"),
                     source_line(SOURCE, "lock(pair->second)"));
        cr_assert_eq(json_int_at(forward, "blocked.waits_for.0"), json_int_at(backward, "tid"));
        cr_assert(json_is_null(json_at(thread_named(view, "deadlocks"), "blocked.lock")));
    }
    cr_assert_str_eq(json_text_at(still.views[1].threads, "0.state"), "killed");
}

Test(threads, states_the_cause_and_groups_equal_threads)
{
    struct standstill still = standstill_of(SCENARIO("deadlocks", "two_mutexes"), 6);
    const char *text = REPORT("threads", still.runs).out;
    cr_assert(strncmp(text, "deadlock: ", 10) == 0, "%s", text);
    assert_contains(text, "holds lock_a, taken in take_both");
    assert_contains(text, "3 threads: bystander");
    assert_contains(text, "[victim of deadlock]");
    cr_assert_eq(text_count(text, "queue_behind"), 1, "%s", text);
    cr_assert_eq(text_count(text, "[deadlock]"), 2, "%s", text);
}

Test(threads, folds_idle_threads_unless_asked)
{
    struct standstill still = standstill_of(SCENARIO("pools", "idle"), 5);
    const char *folded = REPORT("threads", still.runs).out;
    assert_contains(folded, "4 idle threads (worker");
    assert_lacks(folded, "take_task");
    assert_contains(REPORT("threads", still.runs, "--idle").out, "take_task");
    cr_assert(json_bool_at(thread_named(&still.views[1], "worker"), "blocked.idle"));
}

Test(threads, minds_the_filters)
{
    struct standstill still = standstill_of(SCENARIO("deadlocks", "two_mutexes"), 6);
    cr_assert_eq(json_size_at(threads_json(still.runs, ARGS("--lock", "lock_b")), "threads"), 2);
    json_t *bystanders = threads_json(still.runs, ARGS("--thread", "bystander"));
    cr_assert_eq(json_size_at(bystanders, "threads"), 3);
    cr_assert_eq(json_size_at(bystanders, "threads.0.blocked.waits_for"), 1);
    assert_contains(REPORT("threads", still.runs, "--thread", "nobody").out, "No thread matches");
}

Test(threads, counts_an_unfinished_wait_and_pin_in_the_report_too)
{
    struct standstill still = standstill_of(SCENARIO("deadlocks", "chain"), 3);
    json_t *report = still.views[0].report;
    cr_assert_geq(json_int_at(report_lock(report, "lock_b"), "wait.total_ns"), 150 * 1000 * 1000);
    cr_assert_eq(json_int_at(report_pin(report, "lock_b", "sleep"), "unfinished"), 1);
}

Test(threads, says_so_when_the_program_has_exited)
{
    struct outcome run = RUN_OK(.argv = SCENARIO("lock_orders", "consistent"), .profiled = true);
    assert_contains(REPORT("threads", run.runs).out, "1 process has exited");
}

Test(threads, keeps_a_name_with_control_characters_as_text)
{
    struct standstill still = standstill_of(SCENARIO("deadlocks", "oddly_named"), 2);
    const char *text = REPORT("threads", still.runs).out;
    assert_contains(text, "[2J");
    assert_lacks(text, "\033");
    thread_named(&still.views[1], "\033[2J\"\n\xef\xbf\xbd");
}
