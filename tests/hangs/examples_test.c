#include <signal.h>

#include "hangs/scenes.h"

Test(examples, starved_pool_has_its_eight_workers_as_cause_and_the_requests_as_victims)
{
    struct standstill still =
        standstill_of(ARGS(example_program("starved_pool/starved_pool")), 1 + 8 + 200);
    EACH_VIEW (view, still) {
        json_t *finding = only_finding(view->report, "pool-starvation", "error");
        const char *message = json_text_at(finding, "message");
        const char *source = "examples/starved_pool/starved_pool.c";
        cr_assert_str_eq(names_in(view, finding, "threads"), "pages*8");
        cr_assert_str_eq(names_in(view, finding, "victims"), "main requests*200");
        assert_contains(message, "workers of the pool \"pages\"");
        assert_contains(message, "the pool \"requests\"");
        assert_contains(message,
                        text_format("starved_pool.c:%d", source_line(source, "task_join")));
        assert_contains(message,
                        text_format("starved_pool.c:%d", source_line(source, "pool_submit")));
    }
}

Test(examples, starved_pool_fixed_ends_without_an_error)
{
    assert_no_error_finding(
        profile_json(ARGS(example_program("starved_pool/starved_pool_fixed")), NULL));
}

Test(examples, transfers_deadlock_and_the_launcher_says_so_at_its_timeout)
{
    const char *runs = scratch_path("runs");
    struct outcome run = RUN(.argv = ARGS(build_path("lockprof"), "-o", runs, "--timeout", "2s",
                                          example_program("transfers/transfers")));
    cr_assert_eq(run.status, 124);
    assert_contains(run.err, "holds checking");
    assert_contains(run.err, "Fix: Take these locks in one");
    cr_assert_eq(
        json_size_at(only_finding(report_json(runs, NULL), "deadlock", "error"), "threads"), 2);
}

Test(examples, transfers_in_turn_show_the_order_and_the_fixed_ones_do_not)
{
    only_finding(profile_json(ARGS(example_program("transfers/transfers"), "--in-turn"), NULL),
                 "lock-order", "warning");
    json_t *fixed = profile_json(ARGS(example_program("transfers/transfers_fixed")), NULL);
    assert_no_finding(fixed, "lock-order");
    assert_no_error_finding(fixed);
}

Test(examples, stock_pins_its_mutex_while_it_retries_redis_and_the_fixed_one_does_not)
{
    int port = free_port();
    struct process *redis = redis_start(port, false);
    const char *argument = text_format("%d", port);
    json_t *report = profile_json(ARGS(example_program("stock/stock"), argument), NULL);
    json_t *pin = report_pin(report, "stock_lock", "usleep");
    cr_assert(stack_frame(json_at(pin, "stack"), "claim_item"));
    cr_assert_gt(json_int_at(pin, "blamed_ns"), 0);
    assert_no_error_finding(report);
    json_t *fixed = profile_json(ARGS(example_program("stock/stock_fixed"), argument), NULL);
    cr_assert_eq(json_size_at(fixed, "pins"), 0);
    process_kill(redis, SIGKILL);
}
