/* Deadlocks and starved pools, live and after SIGKILL, and their healthy look-alikes. */
#include <glib.h>
#include <signal.h>

#include "jdk.h"

enum { WORKERS = 3, UPSTREAM = 5 };

/* Returns the finding as it is after the kill. */
static json_t *assert_hang(int jdk, const char *method, const char *kind, size_t threads,
                           size_t victims)
{
    struct process *process = java_start(jdk, "Hangs", method);
    while (json_size_at(report_finding(await_finding(process, kind), kind), "victims") < victims)
        process_keep_waiting(process, "the victims");
    struct outcome end = process_kill(process, SIGKILL);
    assert_jvm_was_silent(end);
    json_t *finding = report_finding(report_json(end.runs, NULL), kind);
    cr_assert_eq(json_size_at(finding, "threads"), threads, "%s", json_show(finding));
    cr_assert_eq(json_size_at(finding, "victims"), victims, "%s", json_show(finding));
    return finding;
}

static void assert_starves(int jdk, const char *method)
{
    const char *message =
        json_text_at(assert_hang(jdk, method, "pool-starvation", WORKERS, UPSTREAM), "message");
    cr_assert(strstr(message, "\"worker\"") && strstr(message, "\"upstream\""), "%s", message);
    cr_assert(strstr(message, method), "%s", message);
}

/* The watchdog has had its look once the upstream pool has been stuck for this long. */
static void assert_healthy(int jdk, const char *method)
{
    struct process *process = java_start(jdk, "Hangs", method);
    for (long long stuck_ns = 0; stuck_ns < 1500 * MS; g_usleep(300000)) {
        process_keep_waiting(process, "the upstream pool");
        json_t *thread =
            json_find(json_at(threads_json(process->runs, NULL), "threads"), "name", "upstream-1");
        stuck_ns = json_at(thread, "blocked.for_ns") ? json_int_at(thread, "blocked.for_ns") : 0;
    }
    json_t *report = report_json(process_kill(process, SIGKILL).runs, NULL);
    assert_no_error_finding(report);
    cr_assert_not_null(find_finding(report, "pool-exhausted"));
}

ON_EVERY_JDK(hangs, deadlock_through_monitors)
{
    cr_assert_str_eq(json_text_at(assert_hang(jdk, "monitors", "deadlock", 2, 0), "locks.0"),
                     "Hangs$Account");
}

ON_EVERY_JDK(hangs, deadlock_through_locks)
{
    assert_hang(jdk, "locks", "deadlock", 2, 0);
}

ON_EVERY_JDK(hangs, deadlock_through_both)
{
    cr_assert_eq(json_size_at(assert_hang(jdk, "mixed", "deadlock", 2, 0), "locks"), 2);
}

ON_EVERY_JDK(hangs, deadlock_through_a_join_or_an_upgrade)
{
    assert_hang(jdk, "join", "deadlock", 2, 0);
    assert_hang(jdk, "upgrade", "deadlock", 1, 0);
}

ON_EVERY_JDK(hangs, lock_whose_holder_ended_is_abandoned)
{
    assert_hang(jdk, "forgetsToUnlock", "abandoned-lock", 1, 1);
}

ON_VIRTUAL_JDKS(hangs, deadlock_of_virtual_threads)
{
    assert_hang(jdk, "virtualMonitors", "deadlock", 2, 0);
    assert_hang(jdk, "virtualLocks", "deadlock", 2, 0);
}

ON_EVERY_JDK(hangs, queue_behind_a_slow_holder_is_in_the_dump_but_no_deadlock)
{
    struct process *process = java_start(jdk, "Hangs", "queue");
    for (json_t *holds = NULL; json_array_size(holds) < 2; g_usleep(200000)) {
        process_keep_waiting(process, "the holder");
        json_t *threads = json_at(threads_json(process->runs, NULL), "threads");
        holds = json_at(json_find(threads, "name", "slow"), "holds");
    }
    const char *runs = process_kill(process, SIGKILL).runs;
    assert_no_error_finding(report_json(runs, NULL));
    json_t *threads = json_at(threads_json(runs, NULL), "threads");
    json_t *slow = json_find(threads, "name", "slow"), *left = json_find(threads, "name", "left");
    cr_assert_eq(json_size_at(slow, "holds"), 2);
    cr_assert_str_eq(json_text_at(slow, "blocked.call"), "Thread.sleep");
    cr_assert_not_null(stack_frame(json_at(slow, "blocked.stack"), "Hangs.lambda$queue"));
    cr_assert_str_eq(json_text_at(left, "blocked.lock"), "Hangs$Account");
    cr_assert_null(json_find(threads, "name", "lockprof"));
}

ON_EVERY_JDK(hangs, pool_starves_in_join)
{
    assert_starves(jdk, "starveInJoin");
}

ON_EVERY_JDK(hangs, pool_starves_in_all_of)
{
    assert_starves(jdk, "starveInAllOf");
}

ON_EVERY_JDK(hangs, pool_starves_in_get)
{
    assert_starves(jdk, "starveInGet");
}

ON_EVERY_JDK(hangs, pool_with_an_unbounded_queue_starves_at_its_core_size)
{
    assert_starves(jdk, "starveAtCoreSize");
}

ON_EVERY_JDK(hangs, two_pools_are_healthy)
{
    assert_healthy(jdk, "twoPools");
}

ON_EVERY_JDK(hangs, common_pool_is_healthy)
{
    assert_healthy(jdk, "commonPool");
}

ON_EVERY_JDK(hangs, future_with_a_way_out_is_healthy)
{
    assert_healthy(jdk, "withTimeout");
    assert_healthy(jdk, "eitherPool");
    assert_healthy(jdk, "runElsewhere");
}
