/* `check` on real recordings. */
#include "gate/reports.h"

#define SERVICE "tests/gate/programs/service.c"

Test(check, fails_with_the_lines_of_a_new_pin)
{
    const char *baseline = save_baseline(record("service", ARGS("2", "5")));
    struct outcome check =
        REPORT("check", record("service", ARGS("2", "5", "new-pin")), "--baseline", baseline);
    assert_status(check, 1);
    assert_contains(check.out, "lockprof check failed: 1 new pin");
    assert_contains(check.out, text_format("service.c:%d\n", source_line(SERVICE, "the new pin")));
    assert_contains(check.out,
                    text_format("service.c:%d\n", source_line(SERVICE, "takes the cache lock")));
    assert_contains(check.out, "known: journal_lock held across usleep() in wait_for_disk");
}

Test(check, takes_the_ignore_entry_that_it_suggests)
{
    const char *runs = record("service", ARGS("1", "0", "new-pin"));
    const char *entry = strstr(REPORT("check", runs).out, "id=");
    cr_assert(entry);
    const char *line = text_format("%.*s", (int)strcspn(entry, "\n"), entry);
    struct outcome check = REPORT("check", runs, "--ignore-file", scratch_write("ignore", line));
    assert_status(check, 0);
    assert_contains(check.out, "passed (1 ignored)");
}

Test(check, keeps_ids_through_a_rebuild_and_other_thread_counts)
{
    const char *first = record("service", ARGS("2", "5"));
    const char *second = record("service_rebuilt", ARGS("7", "5"));
    json_t *before = report_json(first, NULL), *after = report_json(second, NULL);
    cr_assert_str_eq(json_text_at(report_pin(before, "journal_lock", "usleep"), "id"),
                     json_text_at(report_pin(after, "journal_lock", "usleep"), "id"));
    for (size_t index = 0; index < json_size_at(before, "locks"); index++) {
        json_t *lock = json_array_get(json_at(before, "locks"), index);
        cr_assert(json_find(json_at(after, "locks"), "id", json_text_at(lock, "id")), "%s",
                  json_text_at(lock, "name"));
    }
    struct outcome check = REPORT("check", second, "--baseline", first);
    assert_status(check, 0);
}

Test(check, fails_on_a_much_slower_pin_and_lists_a_fixed_one)
{
    const char *baseline = save_baseline(record("service", ARGS("1", "9")));
    struct outcome slower =
        REPORT("check", record("service", ARGS("1", "5", "slower")), "--baseline", baseline);
    assert_status(slower, 1);
    assert_contains(slower.out, "failed: 1 worse pin");
    struct outcome fixed =
        REPORT("check", record("service", ARGS("1", "9", "fixed")), "--baseline", baseline);
    assert_status(fixed, 0);
    assert_contains(fixed.out, "fixed: journal_lock held across usleep() in wait_for_disk");
}

Test(check, fails_on_an_error_unless_the_baseline_has_it)
{
    const char *runs = record("service", ARGS("1", "0", "misuse"));
    struct outcome check = REPORT("check", runs, "--max-pins", "100");
    assert_status(check, 1);
    assert_contains(check.out, "failed: 1 misuse");
    const char *baseline = save_baseline(record("service_rebuilt", ARGS("2", "0", "misuse")));
    assert_contains(REPORT("check", runs, "--baseline", baseline).out, "passed (1 known)");
    assert_contains(REPORT("check", record("service", ARGS("1", "0")), "--baseline", baseline).out,
                    "fixed: misuse on cache_lock");
}

Test(check, knows_the_baselines_quick_calls_under_a_lock_filter)
{
    const char *runs = record("service", ARGS("1", "5"));
    struct outcome saved = REPORT(runs, "--json", "--min-pin", "10s");
    struct outcome check = REPORT("check", runs, "--lock", "journal", "--baseline",
                                  scratch_write("baseline.json", saved.out));
    assert_status(check, 0);
    assert_contains(check.out, "Chance could explain the rise");
    assert_contains(check.out, "Pins start at 10 s in the baseline");
    assert_lacks(check.out, "meter_lock");
}

Test(check, says_when_it_meets_stripped_code)
{
    struct outcome check = REPORT("check", record("service_stripped", ARGS("1", "1")));
    assert_status(check, 1);
    assert_contains(unwrapped(check.out), "stripped code");
}

Test(check, merges_many_processes_and_runs_into_one_row)
{
    const char *loop = "i=0; while [ $i -lt 250 ]; do \"$0\" 0 0 new-pin; i=$((i + 1)); done";
    const char *const *env = ARGS(text_format("LOCKPROF_DIR=%s", scratch_path("runs")));
    for (int run = 0; run < 2; run++)
        RUN_OK(.argv = ARGS("sh", "-c", loop, test_program("gate/service")), .env = env,
               .profiled = true);

    struct outcome guess = REPORT("check", scratch_path("runs"));
    assert_status(guess, 2);
    assert_contains(guess.err, "--all");
    json_t *report = report_json(scratch_path("runs"), ARGS("--all", "--lock", "cache_lock"));
    cr_assert_eq(json_size_at(report, "locks"), 1);
    cr_assert_eq(json_int_at(report, "locks.0.acquisitions"), 500);
    cr_assert_eq(json_int_at(report, "pins.0.count"), 500);
    assert_contains(REPORT("check", scratch_path("runs"), "--all", "--max-pins", "499").out,
                    "failed: 1 pin\n");
    assert_contains(REPORT("check", scratch_path("runs"), "--all", "--max-pins", "500").out,
                    "passed (1 allowed)");
}

Test(check, never_passes_without_data_and_replaces_old_reports)
{
    const char *junit = scratch_write("junit.xml", "<testsuite tests='1' failures='0'/>");
    const char *markdown = scratch_write("summary.md", "passed");
    struct outcome check = REPORT("check", record("service_static", ARGS("1", "0")), "--junit",
                                  junit, "--markdown", markdown);
    assert_status(check, 2);
    assert_contains(file_read(junit, NULL), "errors=\"1\"");
    assert_contains(file_read(markdown, NULL), "cannot pass");
}

Test(check, never_passes_a_wrapper_whose_program_ran_without_the_shim)
{
    const char *const *commands[] = {
        ARGS("sh", "-c", "\"$0\" 1 1; true", test_program("gate/service_static")),
        ARGS("env", "-u", "LD_PRELOAD", test_program("gate/service"), "1", "1"),
    };
    for (size_t index = 0; index < G_N_ELEMENTS(commands); index++) {
        const char *runs = RUN_OK(.argv = commands[index], .profiled = true).runs;
        struct outcome check = REPORT("check", runs, "--baseline", runs);
        assert_status(check, 2);
        assert_contains(check.out, "service");
        const char *ignore = scratch_write("ignore", "kind=blind-spot message=*service* # a tool");
        check = REPORT("check", runs, "--ignore-file", ignore);
        assert_status(check, 0);
    }
}

Test(check, never_passes_a_run_that_dropped_events)
{
    const char *runs =
        RUN_OK(.argv = ARGS(test_program("gate/service"), "4", "250", "fixed"),
               .env = ARGS("LOCKPROF_MAX_SIZE=64K", "LOCKPROF_MIN_BLOCK=0us"), .profiled = true)
            .runs;
    struct outcome check = REPORT("check", runs, "--min-pin", "1h");
    assert_status(check, 2);
    assert_contains(check.out, "Raise LOCKPROF_MAX_SIZE");
}

Test(check, never_passes_filters_that_select_nothing)
{
    const char *runs = record("service", ARGS("1", "1"));
    const char *filters[] = {"--lock=jornal", "--thread=nobody", "--pid=1", "--from=1h"};
    for (size_t index = 0; index < G_N_ELEMENTS(filters); index++) {
        struct outcome check = REPORT("check", runs, filters[index]);
        assert_status(check, 2);
    }
}

Test(check, keeps_standard_output_for_a_report_and_never_overwrites_an_input)
{
    const char *runs = record("service", ARGS("1", "0"));
    struct outcome check = REPORT("check", runs, "--markdown", "-");
    assert_status(check, 0);
    cr_assert(g_str_has_prefix(check.out, "## lockprof check passed\n"));
    assert_contains(check.err, "lockprof check passed\n");

    const char *baseline = save_baseline(runs);
    check = REPORT("check", runs, "--baseline", baseline, "--junit", baseline);
    assert_status(check, 2);
    assert_contains(file_read(baseline, NULL), "\"schema\"");
    check = REPORT("check", runs, "--junit", "/dev/full");
    assert_status(check, 2);
}

Test(check, is_steady_with_every_core_busy)
{
    struct outcome run =
        RUN(.argv = ARGS(source_path("tests/gate/stability.sh"), build_path("."), "5"),
            .timeout_s = 120);
    assert_status(run, 0);
    cr_assert_str_eq(run.out, "unchanged: 5 of 5 passed\nnew pin: 5 of 5 failed\n");
}
