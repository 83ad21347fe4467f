/* Each fixture is a recording of programs/fixture.c, or of a scene in tests/java, with its boot id,
 * device and inode zeroed. No binary is kept, so native frames have no names. Never change or
 * remove one. */
#include "support/support.h"

static const json_t *lock_with(const json_t *report, long long acquisitions)
{
    for (size_t i = 0; i < json_size_at(report, "locks"); i++)
        if (json_int_at(report, text_format("locks.%zu.acquisitions", i)) == acquisitions)
            return json_at(report, text_format("locks.%zu", i));
    cr_assert_fail("no lock was acquired %lld times", acquisitions);
    return NULL;
}

static const json_t *check_recording(const char *path)
{
    const json_t *report = report_json(path, NULL);
    assert_lacks(json_show(json_at(report, "warnings")), "damaged");
    cr_assert_eq(json_size_at(report, "processes"), 3);
    cr_assert_str_eq(json_text_at(report, "processes.0.state"), "killed");
    cr_assert_str_eq(json_text_at(report, "processes.2.state"), "exited");

    cr_assert_eq(json_int_at(lock_with(report, 6), "wait.count"), 3);
    cr_assert_geq(json_int_at(lock_with(report, 6), "holders.0.blamed_ns"), 30000000);
    cr_assert_eq(json_int_at(lock_with(report, 5000), "hold.count"), 5000);
    cr_assert_str_eq(json_text_at(lock_with(report, 5000), "kind"), "rwlock");
    cr_assert_eq(json_int_at(report_pin(report, NULL, "usleep"), "count"), 3);
    const json_t *woken = json_find(json_at(report, "blocks"), "call", "sem_wait");
    cr_assert_geq(json_int_at(woken, "woken_by.0.total_ns"), 2000000);

    report_finding(report, "misuse");
    cr_assert_eq(json_size_at(report_finding(report, "deadlock"), "threads"), 2);
    const json_t *stuck = json_find(json_at(threads_json(path, NULL), "threads"), "name", "refund");
    cr_assert_geq(json_int_at(stuck, "blocked.for_ns"), 1500000000);
    return report;
}

static const char *unpack(const char *name)
{
    const char *packed = source_path(text_format("tests/log/fixtures/%s.log.gz", name));
    RUN_OK(.argv = ARGS("sh", "-c", "gzip -dc \"$0\" >fixture.log", packed));
    return scratch_path("fixture.log");
}

Test(fixtures, version_1_still_reads_the_same)
{
    const json_t *report = check_recording(unpack("v1"));
    cr_assert_eq(json_int_at(report, "duration_ns"), 1556821310);
    cr_assert_eq(json_int_at(lock_with(report, 6), "wait.total_ns"), 42676901);
    cr_assert_eq(json_int_at(lock_with(report, 5000), "hold.total_ns"), 155935);
    /* Saved baselines find their rows by it. */
    cr_assert_str_eq(json_text_at(lock_with(report, 6), "id"), "e4c1b9458a13");
}

Test(fixtures, version_1_carrier_pins_still_read_the_same)
{
    const json_t *pin = json_at(report_json(unpack("v1-java-pins"), NULL), "pins.0");
    cr_assert_str_eq(json_text_at(pin, "id"), "7842288037c5");
    cr_assert_str_eq(json_text_at(pin, "lock"), "Virtual$Ledger");
    cr_assert_str_eq(json_text_at(pin, "acquired_at.0.function"), "Virtual.sleepInMonitor");
    cr_assert_eq(json_int_at(pin, "count"), 20);
    cr_assert_eq(json_int_at(pin, "total_ns"), 203669954);
    cr_assert_eq(json_int_at(pin, "all_carriers_ns"), 100265126);
}

Test(fixtures, a_version_1_executor_is_still_starved)
{
    const json_t *finding =
        report_finding(report_json(unpack("v1-java-pool"), NULL), "pool-starvation");
    cr_assert_eq(json_size_at(finding, "threads"), 3);
    cr_assert_eq(json_size_at(finding, "victims"), 5);
}

Test(fixtures, a_new_recording_of_their_program_tells_the_same_story)
{
    check_recording(RUN(.argv = ARGS(test_program("log/fixture")), .profiled = true).runs);
}
