#include "cli/options.h"
#include "support/support.h"

static void assert_refused(struct outcome run, const char *message)
{
    cr_assert_eq(run.status, 2, "%s", run.err);
    cr_assert_str_eq(run.out, "");
    assert_contains(run.err, message);
}

Test(options, that_are_wrong_get_their_cause)
{
    assert_refused(REPORT("--jsno"), "did you mean '--json'?");
    assert_refused(REPORT("-json"), "did you mean '--json'?");
    assert_refused(REPORT("--min_pin=1ms"), "did you mean '--min-pin'?");
    assert_refused(REPORT("chekc"), "did you mean 'check'?");
    assert_refused(REPORT("--all", "check"), "put the command first");
    assert_refused(REPORT("--top"), "--top needs a value");
    assert_refused(REPORT("--top", "-1"), "takes a whole number");
    assert_refused(REPORT("--json=yes"), "takes no value");
    assert_refused(REPORT("--from", "2s", "--to", "1s"), "--to must be later than --from");
    assert_refused(REPORT("--to", "0s"), "--to must be later than --from");
    assert_refused(REPORT("nowhere"), "nowhere: No such file");
    const char *const *times = ARGS("10", "ms", "-1s", "1e3s", "0x10s", "1.2.3s", "9999999999h");
    for (; *times; times++)
        assert_refused(REPORT("--from", *times), "takes a time with a unit");
}

Test(options, give_help_with_examples_and_the_version)
{
    const char *const *commands = ARGS("--all", "html", "threads", "check", "diff", "export");
    for (; *commands; commands++) {
        struct outcome help = REPORT(*commands, "--help");
        cr_assert_eq(help.status, 0);
        assert_contains(help.out, "Examples:\n");
        assert_contains(help.out, "--min-pin TIME");
    }
    cr_assert_str_eq(REPORT("--version").out, "lockprof-report " LOCKPROF_VERSION "\n");
}

Test(options, read_times_exactly_and_operands_anywhere)
{
    static const struct {
        char *text;
        uint64_t ns;
    } times[] = {{"250us", 250000},    {"10ms", 10000000}, {"1.5s", 1500000000},
                 {"0.29s", 290000000}, {"0", 0},           {"2m", 120000000000},
                 {"7 ms", 7000000}};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++) {
        uint64_t ns = 1;
        int status;
        const struct option_spec specs[] = {{"at", 0, OPTION_DURATION, &ns, "TIME", ""}, {0}};
        char *argv[] = {"tool", "first", "--at", times[i].text, "--", "--second", NULL};
        char **operands =
            options_parse(&(struct usage){.program = "tool"}, specs, NULL, 6, argv, &status);
        cr_assert_eq(ns, times[i].ns, "%s", times[i].text);
        cr_assert_str_eq(operands[0], "first");
        cr_assert_str_eq(operands[1], "--second");
        cr_assert_null(operands[2]);
    }
}
