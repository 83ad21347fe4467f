/* Baselines and ignore files as people save them, and as they get them wrong. */
#include "gate/reports.h"
#include "load/ignore_file.h"
#include "load/saved_report.h"

#define BOM "\xef\xbb\xbf"
#define FIXTURE "tests/gate/fixtures/baseline-schema-1.json"

static const char *replaced(const char *text, const char *part, const char *by)
{
    GString *result = g_string_new(text);
    cr_assert_gt(g_string_replace(result, part, by, 0), 0, "no %s", part);
    return kept(g_string_free(result, false));
}

/* Every later release must pass this: never change the fixture. */
Test(baseline_file, of_schema_1_keeps_its_figures_and_its_ids)
{
    struct profile *profile = kept(saved_report_load(source_path(FIXTURE), NULL));
    cr_assert(profile);
    cr_assert_eq(profile->min_pin_ns, US(100));
    const struct pin *pin = profile->pins->pdata[0];
    cr_assert_str_eq(pin->lock->name, "ledger_lock");
    cr_assert_eq(pin->lock->acquisitions, 400);
    cr_assert_eq(pin->call, CALL_RECV);
    cr_assert_eq(pin->timing.count, 200);
    cr_assert_str_eq(stack_site_text(pin->stack), "ask_auditor (gateway.c:13)");

    const char *runs =
        RUN_OK(.argv = ARGS(example_program("gateway/gateway"), "2"), .profiled = true).runs;
    json_t *today = report_json(runs, NULL);
    cr_assert_str_eq(json_text_at(report_pin(today, "ledger_lock", "recv"), "id"), pin->id);
    cr_assert_str_eq(json_text_at(report_lock(today, "ledger_lock"), "id"), pin->lock->id);
    struct outcome check = REPORT("check", runs, "--baseline", source_path(FIXTURE));
    assert_status(check, 0);
    assert_contains(check.out, "known: ledger_lock held across recv() in ask_auditor");
}

Test(baseline_file, gives_one_result_however_it_is_saved)
{
    json_t *report = sample_report(MS(1000), SAMPLES({.lock = "größe", .wait_ns = MS(300)}));
    const char *clean = file_read(report_file(report), NULL);
    const char *forms[] = {
        clean,
        text_format(BOM "%s", replaced(clean, "\n", "\r\n")),
        text_format("\n\n%s\n\n", replaced(replaced(clean, "\n", " \n\n"), "  ", "\t")),
        kept(json_dumps(report,
                        JSON_COMPACT | JSON_SORT_KEYS | JSON_ENSURE_ASCII | JSON_ESCAPE_SLASH)),
        replaced(clean, "500000000", "5e8"),
        replaced(clean, "\"schema\": 1", "\"comment\": [\"why\"], \"schema\": 1.0"),
    };
    const char *first = NULL;
    for (size_t index = 0; index < G_N_ELEMENTS(forms); index++) {
        const char *path = scratch_write("baseline.json", forms[index]);
        struct outcome diff = REPORT("diff", path, path);
        assert_contains(diff.out, "same    größe held across recv() in ask");
        assert_contains(diff.out, "calls 100 → 100, time 500 ms → 500 ms");
        first = first ? first : diff.out;
        cr_assert_str_eq(diff.out, first, "form %zu", index);
    }
}

static const char *baseline_error(const char *text)
{
    GError *error = NULL;
    cr_assert_null(saved_report_load(scratch_write("b.json", text), &error));
    return strstr(((GError *)kept(error))->message, "b.json");
}

Test(baseline_file, that_is_wrong_gets_its_line_and_cause)
{
    const char *good =
        "{\"schema\": 1, \"duration_ns\": 5, \"findings\": [],\n"
        " \"pins\": [\n"
        "  {\"id\": \"a]\", \"kind\": \"lock\", \"lock\": \"l\", \"call\": \"read\",\n"
        "   \"count\": 1, \"total_ns\": 2},\n"
        "  {\"id\": \"b\", \"kind\": \"lock\", \"lock\": \"l\", \"call\": \"recv\",\n"
        "   \"count\": 7, \"total_ns\": 9, \"stack\": [{\"function\": null},\n"
        "     {\"function\": \"f\"}]}]}\n";
    cr_assert(kept(saved_report_load(scratch_write("b.json", good), NULL)));
    const char *faults[][3] = {
        {"7", "-7", "b.json:6: pins[1].count is wrong; it should be a number, 0 or more"},
        {"\"count\": 7,", "", "b.json:5: pins[1].count is missing"},
        {"\"f\"}", "3}", "b.json:7: pins[1].stack[1].function is wrong; it should be a string"},
        {"recv", "rcev", "b.json:5: pins[1].call is wrong"},
        {"\"schema\": 1", "\"schema\": 2", "b.json:1: schema 2 is newer"},
        {"\"schema\": 1", "\"schema\": \"1\"", "b.json:1: schema is wrong"},
        {"\"schema\": 1", "\"name\": \"app\"", "b.json:1: not a lockprof report"},
        {"[],", "[], \"top\": 5,", "without --top"},
        {" \"pins\"", "<<<<<<< HEAD\n \"pins\"", "b.json:2:1: not valid JSON"},
        {"}]}]}", "", "b.json:8:0: not valid JSON"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(faults); index++)
        assert_contains(baseline_error(replaced(good, faults[index][0], faults[index][1])),
                        faults[index][2]);
    assert_contains(baseline_error(" \n"), "b.json: empty");
    assert_contains(baseline_error("[]"), "not a lockprof report");
}

Test(baseline_file, can_be_a_pipe_but_not_an_endless_one)
{
    const char *path = report_file(sample_report(MS(1000), SAMPLES({.count = 9})));
    struct outcome piped = RUN_OK(.argv = ARGS(reporter_path(), "diff", "/dev/stdin", path),
                                  .input = file_read(path, NULL));
    assert_contains(piped.out, "pins 9 → 9");
    struct outcome zeros = REPORT("diff", "/dev/zero", path);
    assert_status(zeros, 2);
    assert_contains(zeros.err, "/dev/zero: not UTF-8 text");
}

static struct verdict *ignoring(const char *text)
{
    GError *error = NULL;
    struct gate_rules rules = {
        .max_wait_p99_ns = NO_LIMIT,
        .ignored = kept(ignore_file_load(scratch_write("ignore", text), &error)),
    };
    cr_assert(rules.ignored, "%s: %s", text, rules.ignored ? "" : error->message);
    json_t *report = sample_report(MS(1000), SAMPLES({.lock = "lock in Db::open"}));
    json_array_append_new(json_object_get(report, "findings"),
                          json_pack("{ss ss ss ss s[s]}", "id", "f00d", "kind", "deadlock",
                                    "severity", "error", "message", "Two threads wait.", "locks",
                                    "lock in Db::open"));
    return kept(gate_judge(report_profile(report), &rules));
}

Test(ignore_file, matches_a_pin_by_each_field_however_it_is_typed)
{
    const char *files[] = {
        "lock='lock in Db::open' call=recv # why",
        BOM "# Known pins\r\n\r\n  call=recv\t# why  \r\n",
        "# old Mac\rcall=recv # why\r",
        "Call = recv\xc2\xa0#why",
        "lock=\"lock in *\" # why",
        "peer=*:3306 # why",
        "function=po?t # why",
        "file=app/db.c # why",
        "module=app kind=pin # why",
        "message='*recv()*' # why",
    };
    for (size_t index = 0; index < G_N_ELEMENTS(files); index++) {
        const struct verdict *verdict = ignoring(files[index]);
        cr_assert_str_eq(kept(verdict_headline(verdict)), "failed: 1 deadlock (1 ignored)", "%s",
                         files[index]);
        const struct verdict_item *item = verdict->items->pdata[1];
        cr_assert(g_str_has_suffix(item->why, ": why"), "%s", item->why);
        cr_assert_eq(verdict->notes->len, 0);
    }
}

Test(ignore_file, hides_an_error_only_by_its_kind_or_id)
{
    cr_assert_str_eq(kept(verdict_headline(ignoring("kind=deadlock lock=*open # why"))),
                     "failed: 1 pin (1 ignored)");
    cr_assert_str_eq(kept(verdict_headline(ignoring("id=f00d # why\nlock=* # why"))),
                     "passed (2 ignored)");
}

Test(ignore_file, reports_entries_that_match_nothing)
{
    const struct verdict *verdict = ignoring("call=recv # a\n\ncall=recv function=pos # b\n");
    cr_assert_eq(verdict->notes->len, 1);
    assert_contains(verdict->notes->pdata[0],
                    "ignore:3: this entry matches nothing: call=recv function=pos");
}

Test(ignore_file, that_is_wrong_gets_its_line_and_cause)
{
    const char *faults[][2] = {
        {"call=recv", "the entry has no reason"},
        {"call=recv #", "the entry has no reason"},
        {"lokc=a # why", "unknown field 'lokc'"},
        {"db_lock # why", "'db_lock' is not FIELD=PATTERN"},
        {"lock='a b # why", "a quote is not closed"},
        {"lock= # why", "lock= has no pattern"},
        {"lock= call=recv # why", "lock= has no pattern"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(faults); index++) {
        const char *path =
            scratch_write("ignore", text_format("# c\r\n\r\n%s\r\n", faults[index][0]));
        struct outcome check = REPORT("check", "--ignore-file", path);
        assert_status(check, 2);
        assert_contains(check.err, text_format("%s:3: %s", path, faults[index][1]));
    }
}
