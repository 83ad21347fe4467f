/* Runs each writer from C, since only these tests are run again under the sanitizers. */
#include "support/support.h"

static const char *record(const char *program)
{
    return RUN_OK(.argv = ARGS(test_program(program)), .profiled = true).runs;
}

static const char *output_of(struct outcome outcome)
{
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    return outcome.out;
}

Test(writers, write_whole_pages)
{
    const char *bank = record("page/bank"), *deadlock = record("page/deadlock");
    const char *page =
        output_of(REPORT("html", bank, deadlock, "--source-dir", SOURCE_DIR, "-o", "-"));
    assert_contains(page, "class=\"diagram\"");
    assert_contains(page, "<mark>");
    assert_contains(page, "</html>");
    const char *comparison = output_of(REPORT("diff", bank, deadlock, "--html", "-"));
    assert_contains(comparison, "<svg class=\"better\"");
    assert_contains(comparison, "<svg class=\"worse\"");
}

Test(writers, write_each_view_in_each_format)
{
    const char *bank = record("page/bank");
    for (const char *const *view = ARGS("pins", "waits", "blame", "holds"); *view; view++) {
        for (const char *const *format = ARGS("folded", "trace"); *format; format++)
            assert_contains(
                output_of(REPORT("export", bank, "--format", *format, "--view", *view, "-o", "-")),
                "ledger_lock");
        const char *pprof =
            output_of(REPORT("export", bank, "--format", "pprof", "--view", *view, "-o", "-"));
        cr_assert(!strncmp(pprof, "\x1f\x8b", 2), "not gzip");
    }
}
