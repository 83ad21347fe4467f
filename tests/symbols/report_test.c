/* What a user sees when the recorded program has changed or moved. */
#include "subject.h"

static const char *record_a_copy(void)
{
    shell(text_format("install -D %s bin/app", test_program("symbols/pinner")));
    return RUN_OK(.argv = ARGS("bin/app"), .profiled = true).runs;
}

static void assert_named(const char *runs, const char *const *options)
{
    json_t *pin = report_pin(report_json(runs, options), "ledger_lock", "usleep");
    cr_assert_str_eq(json_text_at(pin, "stack.0.function"), "post_entry");
    cr_assert_eq(json_int_at(pin, "stack.0.line"),
                 source_line("tests/symbols/programs/pinner.c", "usleep"));
}

static void assert_offsets_and_why(const char *runs, const char *why)
{
    json_t *frame = json_at(report_json(runs, NULL), "pins.0.stack.0");
    cr_assert(json_is_null(json_at(frame, "function")), "%s", json_show(frame));
    cr_assert_gt(json_int_at(frame, "offset"), 0);
    struct outcome summary = REPORT(runs);
    assert_contains(summary.out, "app+0x");
    assert_contains(text_format("%s%s", summary.out, summary.err), why);
}

Test(report, a_run_from_another_machine_has_names)
{
    const char *runs = record_a_copy();
    assert_named(runs, NULL);
    shell(text_format("cp -r %s copied; install -D bin/app root/$PWD/bin/app; mv bin debug", runs));
    assert_offsets_and_why("copied", "is missing");
    assert_named("copied", ARGS("--debug-dir", "debug"));
    assert_named("copied", ARGS("--sysroot", "root"));
}

Test(report, a_rebuilt_program_has_offsets)
{
    const char *runs = record_a_copy();
    subject_build("gcc -g", "bank.c");
    assert_offsets_and_why(runs, "is not the build");
}

Test(report, a_mistyped_folder_is_refused)
{
    const char *runs = record_a_copy();
    for (const char *const *option = ARGS("--debug-dir", "--sysroot"); *option; option++) {
        struct outcome refused = REPORT(runs, *option, "dbug");
        cr_assert_eq(refused.status, 2);
        assert_contains(refused.err, *option);
        assert_contains(refused.err, "dbug");
    }
}
