#include "gate/reports.h"

#define SAVED(duration_ms, ...) report_file(sample_report(MS(duration_ms), SAMPLES(__VA_ARGS__)))

static json_t *diff_json(const char *old, const char *new, const char *option)
{
    struct outcome diff = reporter_run(ARGS("diff", old, new, "--json", option));
    assert_status(diff, 0);
    return json_parse(diff.out);
}

#define assert_change(diff, row, wanted) cr_assert_str_eq(json_text_at(diff, row ".change"), wanted)

Test(diff, shows_that_the_gateways_fix_worked)
{
    const char *before =
        RUN_OK(.argv = ARGS(example_program("gateway/gateway"), "4"), .profiled = true).runs;
    const char *after =
        RUN_OK(.argv = ARGS(example_program("gateway/gateway_fixed"), "4"), .profiled = true).runs;
    struct outcome text = REPORT("diff", save_baseline(before), after, "--min-pin", "100us",
                                 "--html", scratch_path("diff.html"));
    assert_status(text, 0);
    assert_contains(text.out, "gone    ledger_lock held across recv() in ask_auditor\n"
                              "          calls 32 → 0, ");
    assert_contains(file_read(scratch_path("diff.html"), NULL), "</html>");

    json_t *diff = diff_json(before, after, NULL);
    json_t *pin = json_find(json_at(diff, "pins"), "call", "recv");
    cr_assert_eq(json_int_at(pin, "old.count"), 32);
    cr_assert(json_is_null(json_at(pin, "new")));
    json_t *lock = json_find(json_at(diff, "locks"), "name", "ledger_lock");
    cr_assert_eq(json_int_at(lock, "new.acquisitions"), 64);
    cr_assert_str_eq(json_text_at(lock, "change"), "better");
}

Test(diff, calls_a_longer_run_of_the_same_program_the_same)
{
    const char *old = SAVED(1000, {.wait_ns = MS(400)});
    const char *new = SAVED(5000, {.count = 500, .acquisitions = 5000, .wait_ns = MS(2000)});
    json_t *diff = diff_json(old, new, NULL);
    assert_change(diff, "pins.0", "same");
    assert_change(diff, "locks.0", "same");
    cr_assert_eq(json_int_at(diff, "locks.0.new.ns_per_second"), MS(400));
    cr_assert_eq(json_int_at(diff, "locks.0.new.ns_per_acquisition"), US(400));
    cr_assert_eq(json_int_at(diff, "all_pins.new.count"), 500);
    assert_change(diff_json(old, new, "--absolute"), "locks.0", "worse");
}

Test(diff, sees_a_fix_in_either_rate)
{
    const char *old = SAVED(1000, {.wait_ns = MS(400)});
    const char *ends_sooner = SAVED(500, {.wait_ns = MS(200)});
    const char *locks_less = SAVED(1000, {.wait_ns = MS(40), .acquisitions = 100});
    const char *locks_rarely = SAVED(1000, {.wait_ns = MS(200), .acquisitions = 100});
    assert_change(diff_json(old, ends_sooner, NULL), "locks.0", "better");
    assert_change(diff_json(old, locks_less, NULL), "locks.0", "better");
    assert_change(diff_json(old, locks_rarely, NULL), "locks.0", "mixed");
    assert_change(diff_json(ends_sooner, old, NULL), "locks.0", "worse");
}

Test(diff, calls_tiny_waits_the_same)
{
    assert_change(
        diff_json(SAVED(1000, {.wait_ns = US(20)}), SAVED(1000, {.wait_ns = MS(3)}), NULL),
        "locks.0", "same");
}

Test(diff, lists_what_is_new_first_and_filters_saved_reports_by_lock)
{
    const char *old = SAVED(1000, {.count = 41203});
    const char *new = SAVED(1000, {.no_pin = true}, {.lock = "log_lock", .call = "fsync"});
    json_t *diff = diff_json(old, new, NULL);
    assert_change(diff, "pins.0", "new");
    assert_change(diff, "pins.1", "gone");
    assert_contains(REPORT("diff", old, new, "--lock", "^db").out, "pins 41,203 → 0,");
}

Test(diff, refuses_what_it_cannot_do)
{
    const char *saved = SAVED(1000, {.count = 1});
    struct outcome cut = REPORT("diff", saved, saved, "--from", "1s");
    assert_status(cut, 2);
    assert_contains(cut.err, "which --from cannot cut");
    assert_contains(REPORT("diff", saved).err, "OLD NEW");
    assert_contains(REPORT("diff", saved, "absent").err, "absent: No such file");
    assert_contains(REPORT("diff", saved, saved, "--html", saved).err, "would overwrite");
}
