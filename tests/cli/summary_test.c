#include <glib.h>

#include "output/terminal.h"
#include "support/support.h"

static const char *record(const char *mode, const char *argument)
{
    return RUN_OK(.argv = ARGS(test_program("cli/subject"), mode, argument),
                  .env = ARGS("LOCKPROF_MIN_BLOCK=0us"), .profiled = true)
        .runs;
}

Test(summary, of_a_healthy_program_says_what_was_and_was_not_seen)
{
    const char *out = REPORT(record("quiet", NULL)).out;
    cr_assert(g_str_has_prefix(out, "Nothing found"), "%s", out);
    assert_contains(out, "1 acquisition,");
    assert_contains(out, "Not seen:");
    cr_assert_leq(text_count(out, "\n"), 20);
}

Test(summary, keeps_users_text_as_text_within_100_columns)
{
    g_autofree char *wide = g_strnfill(200, 'w');
    const char *runs = record("sync", text_format("\033[31m\n\xff%s", wide));
    const char *out = REPORT(runs).out;
    assert_contains(out, "\\x1b[31m\\x0a\xef\xbf\xbd");
    assert_lacks(out, "\033");
    g_auto(GStrv) lines = g_strsplit(out, "\n", -1);
    for (char **line = lines; *line; line++)
        cr_assert_leq(g_utf8_strlen(*line, -1), 100, "%s", *line);
    json_t *pin = report_pin(report_json(runs, NULL), "left_lock", "fsync");
    assert_contains(json_text_at(pin, "peer"), "\033[31m\n\xef\xbf\xbd");
}

Test(summary, has_colour_on_a_terminal_unless_no_color_is_set)
{
    const char *const *argv =
        ARGS("/usr/bin/python3", "-c", "import pty,sys; pty.spawn(sys.argv[1:])", reporter_path(),
             record("pin", NULL));
    assert_contains(RUN_OK(.argv = argv, .env = ARGS("TERM=xterm", "NO_COLOR")).out, "\033[1m");
    const char *plain = RUN_OK(.argv = argv, .env = ARGS("TERM=xterm", "NO_COLOR=1")).out;
    assert_contains(plain, "left_lock");
    assert_lacks(plain, "\033[0m");
}

Test(summary, is_the_same_each_time_and_reads_the_default_folder)
{
    const char *runs = record("pin", NULL);
    struct outcome by_variable =
        RUN_OK(.argv = ARGS(reporter_path()), .env = ARGS(text_format("LOCKPROF_DIR=%s", runs)));
    cr_assert_str_eq(by_variable.out, REPORT(runs).out);
    RUN_OK(.argv = ARGS("mv", runs, "lockprof.out"));
    cr_assert_str_eq(RUN_OK(.argv = ARGS(reporter_path()), .env = ARGS("LOCKPROF_DIR")).out,
                     by_variable.out);
}

Test(summary, says_what_a_time_window_does_not_cut)
{
    assert_contains(REPORT(record("pin", NULL), "--to", "1h").out, "totals for the whole run");
}

Test(summary, cuts_the_json_only_when_asked)
{
    const char *runs = record("pin", NULL);
    cr_assert_eq(json_size_at(report_json(runs, NULL), "locks"), 2);
    cr_assert_eq(json_size_at(report_json(runs, ARGS("--top", "1")), "locks"), 1);
}

Test(summary, fails_if_its_output_cannot_be_written)
{
    struct outcome run =
        RUN(.argv = ARGS("sh", "-c", "$0 $1 >/dev/full", reporter_path(), record("pin", NULL)));
    cr_assert_eq(run.status, 2);
    assert_contains(run.err, "No space left");
}

Test(summary, shortens_wide_characters_to_their_columns)
{
    for (int columns = 0; columns < 16; columns++) {
        g_autofree char *fitted = terminal_fit("注文台帳のロック", columns);
        cr_assert(g_utf8_validate(fitted, -1, NULL));
        cr_assert_leq(terminal_columns(fitted), columns);
    }
}

Test(summary, and_check_count_a_process_that_execs_once)
{
    const char *runs =
        RUN_OK(.argv = ARGS("env", test_program("cli/subject"), "quiet"), .profiled = true).runs;
    assert_contains(REPORT(runs).out, "of subject (pid");
    assert_contains(REPORT("check", runs).out, "in 1 process over");
}
