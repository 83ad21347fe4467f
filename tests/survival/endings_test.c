/* However a process ends, or if it has not, the report has everything up to that moment. */
#include <signal.h>
#include <stdio.h>

#include "worker.h"

enum { WORKERS = 2 };

static void check_ending(const char *ending, int status, const char *state)
{
    struct outcome run =
        RUN(.argv = WORKER("5000", ending), .profiled = true, .env = ARGS(EVERY_BLOCK));
    cr_assert_eq(run.status, status);
    json_t *report = report_json(run.runs, NULL);
    cr_assert_eq(worker_acquisitions(report), 10000);
    cr_assert_eq(worker_pins(report), 10000);
    cr_assert_eq(json_int_at(report_lock(report, "last_lock"), "acquisitions"), 1);
    cr_assert_eq(json_int_at(report, "dropped_events"), 0);
    cr_assert_str_eq(json_text_at(report, "processes.0.state"), state);
    assert_no_error_finding(report);
}

Test(endings, sigkill)
{
    check_ending("kill", 128 + SIGKILL, "killed");
}

Test(endings, a_crash)
{
    check_ending("crash", 128 + SIGSEGV, "killed");
    check_ending("abort", 128 + SIGABRT, "killed");
}

Test(endings, exit_without_handlers)
{
    check_ending("_exit", 3, "exited");
}

Test(endings, a_process_that_still_runs)
{
    struct process *worker =
        START(.argv = WORKER("5000", "wait"), .profiled = true, .env = ARGS(EVERY_BLOCK));
    process_wait_for_line(worker, "worked");
    json_t *report = report_json(worker->runs, NULL);
    cr_assert_str_eq(json_text_at(report, "processes.0.state"), "running");
    cr_assert_eq(worker_acquisitions(report), 10000);
    cr_assert_eq(worker_pins(report), 10000);
    cr_assert_eq(process_finish(worker).status, 0);
    cr_assert_str_eq(json_text_at(report_json(worker->runs, NULL), "processes.0.state"), "exited");
}

static struct process *start_endless(long rounds_first, bool traced)
{
    remove(scratch_path("progress"));
    struct process *worker = START(.argv = WORKER("0"), .profiled = true,
                                   .env = ARGS(EVERY_BLOCK, traced ? "LOCKPROF_TRACE=1" : NULL));
    process_wait_for_line(worker, "started");
    while (worker_progress() < rounds_first)
        process_keep_waiting(worker, "progress");
    return worker;
}

/* Each worker can be part of the way through one more round. */
static void assert_between(struct outcome reported, long least, long most)
{
    cr_assert_eq(reported.status, 0, "%s", reported.err);
    cr_assert_str_empty(reported.err);
    json_t *report = json_parse(reported.out);
    long long acquisitions = worker_acquisitions(report), pins = worker_pins(report);
    cr_assert(least <= acquisitions && acquisitions <= most + WORKERS,
              "%lld acquisitions, not %ld to %ld", acquisitions, least, most);
    cr_assert(least <= pins && pins <= most + WORKERS, "%lld pins, not %ld to %ld", pins, least,
              most);
    assert_no_error_finding(report);
}

/* The workers spend most of their time in the shim, so that is where the signal lands. */
Test(endings, sigkill_at_any_moment)
{
    for (int round = 0; round < 30; round++) {
        struct outcome run = process_kill(start_endless(1 + round * 500, round % 2), SIGKILL);
        assert_between(REPORT(run.runs, "--json"), worker_progress(), worker_progress());
    }
}

Test(endings, a_process_that_is_busy_writing)
{
    for (int round = 0; round < 6; round++) {
        remove(scratch_path("progress"));
        struct process *worker =
            START(.argv = WORKER("200000", "wait"), .profiled = true,
                  .env = ARGS(EVERY_BLOCK, round % 2 ? "LOCKPROF_TRACE=1" : NULL));
        process_wait_for_line(worker, "started");
        long before = worker_progress();
        struct outcome reported = REPORT(worker->runs, "--json");
        assert_between(reported, before, worker_progress());
        process_kill(worker, SIGKILL);
    }
}
