/* Virtual threads: when they keep their carriers, and when they only seem to. */
#include <glib.h>
#include <signal.h>

#include "jdk.h"

static json_t *carrier_pin(const json_t *report, const char *call)
{
    for (size_t i = 0; i < json_size_at(report, "pins"); i++) {
        json_t *pin = json_array_get(json_at(report, "pins"), i);
        if (!strcmp(json_text_at(pin, "kind"), "carrier") &&
            !json_bool_at(pin, "maybe_preempted") &&
            (!call || !strcmp(json_text_at(pin, "call"), call)))
            return pin;
    }
    cr_assert_null(call, "no carrier pin in %s: %s", call, json_show(json_at(report, "pins")));
    return NULL;
}

Test(virtual, sleep_in_a_monitor_pins_every_carrier_on_21)
{
    json_t *pin = carrier_pin(java_report(21, "Virtual", "sleeps"), "Thread.sleep");
    cr_assert_str_eq(json_text_at(pin, "lock"), "Virtual$Ledger");
    cr_assert_str_eq(json_text_at(pin, "acquired_at.0.function"), "Virtual.sleepInMonitor");
    /* The JDK takes its own delays off a sleep, which under load can leave none. */
    cr_assert(json_int_at(pin, "count") > 10 && json_int_at(pin, "count") <= 20);
    cr_assert_geq(json_int_at(pin, "all_carriers_ns"), 10 * MS);
    cr_assert_leq(json_int_at(pin, "all_carriers_ns"), json_int_at(pin, "total_ns"));
    cr_assert_not(json_bool_at(pin, "latent"));
}

Test(virtual, pinned_read_names_its_peer_on_21)
{
    struct outcome run = java_run(21, "Virtual", "reads");
    json_t *pin = carrier_pin(report_json(run.runs, NULL), "read");
    cr_assert_str_eq(json_text_at(pin, "peer"), g_strchomp(g_strdup(run.out)));
    cr_assert_eq(json_int_at(pin, "all_carriers_ns"), 0);
}

Test(virtual, entering_and_waiting_pin_on_21)
{
    json_t *report = java_report(21, "Virtual", "entersAndWaits");
    json_t *entry = carrier_pin(report, "monitorenter"), *wait = carrier_pin(report, "Object.wait");
    cr_assert_str_eq(json_text_at(entry, "lock"), "Virtual$Ledger");
    cr_assert_geq(json_int_at(entry, "total_ns"), 50 * MS);
    cr_assert_str_eq(json_text_at(wait, "lock"), "Virtual$Ledger");
    cr_assert_geq(json_int_at(wait, "total_ns"), 19 * MS);
}

Test(virtual, entering_behind_a_holder_that_never_blocks_is_listed_but_passes_check_on_21)
{
    const char *runs = java_run(21, "Virtual", "entersBehindABusyHolder").runs;
    json_t *pin = report_pin(report_json(runs, NULL), "Virtual$Ledger", "monitorenter");
    cr_assert(json_bool_at(pin, "maybe_preempted"), "%s", json_show(pin));
    cr_assert_eq(REPORT("check", runs).status, 0);
}

Test(virtual, pins_that_never_end_show_live_and_after_sigkill_on_21)
{
    struct process *process = java_start(21, "Virtual", "neverEnds");
    json_t *live = await_finding(process, "pool-exhausted");
    struct outcome end = process_kill(process, SIGKILL);
    assert_jvm_was_silent(end);
    json_t *reports[] = {live, report_json(end.runs, NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        json_t *pin = carrier_pin(reports[i], "CountDownLatch.await");
        cr_assert_eq(json_int_at(pin, "unfinished"), 2);
        cr_assert_str_eq(json_text_at(pin, "lock"), "Virtual$Ledger");
    }
}

Test(virtual, pins_equal_those_of_jfr_on_21)
{
    struct outcome run = java_run(21, "Virtual", "besideJfr");
    char *rest;
    long long count = strtoll(run.out, &rest, 10), median_ns = strtoll(rest, NULL, 10);
    json_t *pin = carrier_pin(report_json(run.runs, ARGS("--min-pin", "1ms")), "Thread.sleep");
    cr_assert_gt(count, 20);
    cr_assert_eq(json_int_at(pin, "count"), count);
    cr_assert_leq(llabs(json_int_at(pin, "p50_ns") - median_ns), median_ns / 50, "%s against %lld",
                  json_show(pin), median_ns);
}

Test(virtual, monitors_pin_no_carrier_on_25)
{
    const char *methods[] = {"sleeps", "reads", "entersAndWaits"};
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
        cr_assert_null(carrier_pin(java_report(25, "Virtual", methods[i]), NULL), "%s", methods[i]);
}

Test(virtual, class_initialiser_pins_but_not_its_monitor_on_25)
{
    json_t *pin = carrier_pin(java_report(25, "Virtual", "initialises"), "Thread.sleep");
    cr_assert(json_is_null(json_at(pin, "lock")));
    cr_assert_not_null(stack_frame(json_at(pin, "stack"), "Virtual$Slow.<clinit>"));
}

ON_VIRTUAL_JDKS(virtual, lock_waits_without_a_carrier_are_seen_and_pass_check)
{
    struct outcome run = java_run(jdk, "Virtual", "healthy");
    json_t *report = report_json(run.runs, NULL);
    json_t *lock = report_lock(report, "java.util.concurrent.locks.ReentrantLock");
    cr_assert_geq(json_int_at(lock, "wait.count"), 10);
    cr_assert_geq(blame_on(lock, "Virtual.holdLock"), 10 * 99 * MS);
    cr_assert_null(carrier_pin(report, NULL));
    cr_assert_eq(REPORT("check", run.runs).status, 0);
}

ON_VIRTUAL_JDKS(virtual, holder_of_a_monitor_is_blamed)
{
    json_t *lock = report_lock(java_report(jdk, "Virtual", "contends"), "Virtual$Ledger");
    cr_assert_eq(json_int_at(lock, "wait.count"), 1);
    cr_assert_geq(blame_on(lock, "Virtual.holdMonitor"), 99 * MS);
}

ON_VIRTUAL_JDKS(virtual, churn_leaves_the_program_and_the_dump_right)
{
    struct outcome run = java_run(jdk, "Virtual", "churns");
    cr_assert_str_eq(run.out, "20000\n");
    json_t *report = report_json(run.runs, NULL);
    assert_no_error_finding(report);
    cr_assert_gt(
        json_int_at(report_lock(report, "java.util.concurrent.locks.ReentrantLock"), "wait.count"),
        0);
    cr_assert_null(json_find(json_at(threads_json(run.runs, NULL), "threads"), "name", "virtual"));
}
