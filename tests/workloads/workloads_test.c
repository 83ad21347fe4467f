/* Real programs, and runs of real size. */
#include <signal.h>
#include <stdlib.h>

#include "support/support.h"

Test(workloads, db_bench_syncs_six_times_under_its_mutex)
{
    json_t *report = profile_json(ARGS("db_bench", "--db=new", "--benchmarks=fillseq", "--num=200",
                                       "--sync=1", "--threads=1", "--compression_type=none"),
                                  ARGS("LOCKPROF_MIN_BLOCK=0us"));
    long long pinned = 0, plain = 0;
    size_t i;
    json_t *row;
    json_array_foreach(json_at(report, "pins"), i, row)
    {
        if (strcmp(json_text_at(row, "call"), "fdatasync") != 0)
            continue;
        pinned += json_int_at(row, "count");
        cr_expect(stack_frame(json_at(row, "stack"), "DBImpl::NewDB"), "%s", json_show(row));
    }
    json_array_foreach(json_at(report, "blocks"), i, row)
    {
        plain += strcmp(json_text_at(row, "call"), "fdatasync") ? 0 : json_int_at(row, "count");
    }
    cr_expect_eq(pinned, 6, "%lld pins", pinned);
    cr_expect_eq(pinned + plain, 210, "%lld calls", pinned + plain);
    cr_assert_gt(json_size_at(report, "locks"), 5);
    json_array_foreach(json_at(report, "locks"), i, row)
    {
        assert_lacks(json_text_at(row, "name"), "port::Mutex");
    }
    assert_no_error_finding(report);
}

static void assert_event_loop_is_idle(const json_t *report)
{
    cr_assert_null(find_pin(report, NULL, "epoll_wait"), "%s", json_show(json_at(report, "pins")));
    json_t *loop = json_find(json_at(report, "blocks"), "call", "epoll_wait");
    cr_assert(loop && json_bool_at(loop, "idle"));
    assert_no_error_finding(report);
}

Test(workloads, redis_serves_and_its_event_loop_is_no_pin)
{
    int port = free_port();
    struct process *redis = redis_start(port, true);
    RUN_OK(.argv = ARGS("redis-benchmark", "-h", "127.0.0.1", "-p", text_format("%d", port), "-q",
                        "-c", "2", "-n", "5000", "-t", "incr"));
    assert_contains(server_ask(port, "GET counter:__rand_int__\r\n", "000\r\n"), "5000");
    assert_event_loop_is_idle(report_json(redis->runs, NULL));
    struct outcome stopped = process_kill(redis, SIGTERM);
    cr_assert_eq(stopped.status, 0);
    assert_event_loop_is_idle(report_json(stopped.runs, NULL));
}

Test(workloads, a_short_node_script_has_no_pin_for_its_event_loop)
{
    json_t *report = profile_json(
        ARGS("node", "-e", "let n = 0; (function tick() { n++ < 4 && setTimeout(tick, 50); })()"),
        NULL);
    cr_assert_null(find_pin(report, NULL, "epoll_pwait"));
    cr_assert_null(find_pin(report, NULL, "epoll_wait"));
    cr_assert_gt(json_size_at(report, "locks"), 0);
}

Test(workloads, a_rust_mutex_shows_its_waiters_and_the_holder_as_their_waker)
{
    json_t *report = profile_json(ARGS(test_program("workloads/rust_mutex")), NULL);
    json_t *row = json_find(json_at(report, "blocks"), "call", "futex");
    cr_assert(stack_frame(json_at(row, "stack"), "read_ledger"), "%s", json_show(row));
    cr_assert_geq(json_int_at(row, "count"), 3);
    cr_assert_geq(json_int_at(row, "total_ns"), 3 * 196000000LL);
    cr_assert_not(json_bool_at(row, "idle"));
    cr_assert(stack_frame(json_at(row, "woken_by.0.stack"), "slow_update"), "%s", json_show(row));
    assert_contains(json_text_at(report_finding(report, "stall"), "message"), "slow_update");
}

Test(workloads, three_million_acquires_by_2000_threads_leave_under_4_mb)
{
    struct outcome run =
        RUN_OK(.argv = ARGS(test_program("workloads/short_threads")), .profiled = true);
    json_t *report = report_json(run.runs, NULL), *lock = json_at(report, "locks.0");
    assert_contains(json_text_at(lock, "name"), "make_stripes");
    cr_assert_eq(json_int_at(lock, "acquisitions"), 3000000);
    cr_assert_eq(json_int_at(lock, "instances"), 16);
    cr_assert_eq(json_int_at(report, "dropped_events"), 0);
    long long bytes = atoll(RUN_OK(.argv = ARGS("du", "-sb", run.runs)).out);
    cr_assert(bytes > 0 && bytes < 4000000, "%lld bytes", bytes);
}
