/* Platform threads: monitors, java.util.concurrent, and pins under a monitor. */
#include <glib.h>

#include "jdk.h"

#define SOURCE "tests/java/programs/Locks.java"
#define CONCURRENT "java.util.concurrent.locks."

ON_EVERY_JDK(locks, sleep_under_a_monitor_is_a_pin_blamed_for_its_waiters)
{
    json_t *report = java_report(jdk, "Locks", "sleepUnderMonitor");
    json_t *pin = report_pin(report, "Locks$Ledger", "Thread.sleep");
    cr_assert_str_eq(json_text_at(pin, "kind"), "lock");
    cr_assert_eq(json_int_at(pin, "count"), 1);
    cr_assert_geq(json_int_at(pin, "blamed_ns"), 3 * 199 * MS);
    json_t *frame = stack_frame(json_at(pin, "stack"), "Locks.sleepUnderMonitor");
    cr_assert_str_eq(json_text_at(frame, "file"), "Locks.java");
    cr_assert_eq(json_int_at(frame, "line"), source_line(SOURCE, "line: sleeps"));
    cr_assert_eq(json_int_at(pin, "acquired_at.0.line"), source_line(SOURCE, "line: sleeps") - 2);

    json_t *lock = report_lock(report, "Locks$Ledger");
    cr_assert_str_eq(json_text_at(lock, "kind"), "monitor");
    cr_assert_eq(json_int_at(lock, "wait.count"), 3);
    cr_assert_eq(json_int_at(lock, "waiters.0.stack.0.line"), source_line(SOURCE, "line: enters"));
    cr_assert(json_is_null(json_at(lock, "acquisitions")));
    cr_assert(json_is_null(json_at(lock, "hold.total_ns")));
    cr_assert(json_is_null(json_at(lock, "wait.handoff_ns")));
}

ON_EVERY_JDK(locks, holder_that_only_computes_is_found_by_sampling)
{
    json_t *report = java_report(jdk, "Locks", "computeUnderMonitor");
    cr_assert_geq(blame_on(report_lock(report, "Locks$Ledger"), "Locks.computeUnderMonitor"),
                  3 * 690 * MS);
    cr_assert_null(find_pin(report, "Locks$Ledger", "Thread.sleep"));
}

ON_EVERY_JDK(locks, read_under_a_monitor_names_its_peer)
{
    struct outcome run = java_run(jdk, "Locks", "readUnderMonitor");
    json_t *pin = report_pin(report_json(run.runs, NULL), "Locks.class", "read");
    cr_assert_str_eq(json_text_at(pin, "peer"), g_strchomp(g_strdup(run.out)));
    cr_assert(json_bool_at(pin, "latent"));
    cr_assert_eq(REPORT("check", run.runs).status, 1);
}

ON_EVERY_JDK(locks, jdks_own_monitors_and_interrupts_raise_nothing)
{
    struct outcome run = java_run(jdk, "Locks", "healthy");
    cr_assert(g_str_has_suffix(run.out, "interrupted\nwoken\n0\n"), "%s", run.out);
    struct outcome check = REPORT("check", run.runs);
    cr_assert_eq(check.status, 0, "%s", check.out);
}

ON_EVERY_JDK(locks, concurrent_locks_blame_their_holder_and_make_no_pin)
{
    json_t *report = java_report(jdk, "Locks", "concurrentLocks");
    const char *names[] = {CONCURRENT "ReentrantLock", CONCURRENT "ReentrantReadWriteLock",
                           CONCURRENT "StampedLock"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        json_t *lock = report_lock(report, names[i]);
        cr_assert_eq(json_int_at(lock, "wait.count"), 3, "%s", names[i]);
        cr_assert_not_null(stack_frame(json_at(lock, "waiters.0.stack"), "Locks.take"));
        cr_assert_geq(blame_on(lock, "Locks.holdAgainst"), 3 * 99 * MS, "%s", json_show(lock));
        cr_assert_null(find_pin(report, names[i], NULL));
    }
}

ON_EVERY_JDK(locks, request_that_parks_many_times_is_one_wait)
{
    json_t *lock =
        report_lock(java_report(jdk, "Locks", "repeatedParks"), CONCURRENT "ReentrantLock");
    cr_assert_eq(json_int_at(lock, "wait.count"), 2);
    cr_assert_geq(json_int_at(lock, "wait.max_ns"), 95 * MS);
}

ON_EVERY_JDK(locks, blocks_name_their_wakers)
{
    json_t *blocks = json_at(java_report(jdk, "Locks", "wakers"), "blocks");
    const char *wakers[][2] = {{"Semaphore.acquire", "Semaphore.release"},
                               {"CountDownLatch.await", "CountDownLatch.countDown"},
                               {"CompletableFuture.join", "CompletableFuture.complete"},
                               {"Condition.await", "Locks.lambda$wakers"}};
    for (size_t i = 0; i < G_N_ELEMENTS(wakers); i++) {
        bool found = false;
        for (size_t row = 0; row < json_array_size(blocks); row++) {
            json_t *block = json_array_get(blocks, row),
                   *stack = json_at(block, "woken_by.0.stack");
            found |= strcmp(json_text_at(block, "call"), wakers[i][0]) == 0 && stack &&
                     stack_frame(stack, wakers[i][1]);
        }
        cr_assert(found, "%s", wakers[i][0]);
    }
}

ON_EVERY_JDK(locks, second_exit_is_no_pin_and_its_threads_name_is_whole)
{
    const char *runs = java_run(jdk, "Locks", "exitsTwice").runs;
    cr_assert_null(find_pin(report_json(runs, NULL), "java.lang.Shutdown.class", NULL));
    cr_assert_not_null(
        json_find(json_at(threads_json(runs, NULL), "threads"), "name", "second \U0001F680"));
}
