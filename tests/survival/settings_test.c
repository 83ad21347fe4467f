/* A wrong setting costs one line on standard error, and never the program. */
#include <glib.h>
#include <unistd.h>

#include "worker.h"

static void assert_one_line(struct outcome run, const char *part)
{
    cr_assert_eq(run.status, 0, "status %d: %s", run.status, run.err);
    cr_assert_str_eq(run.out, "started\nworked\n");
    cr_assert_eq(text_count(run.err, "\n"), 1, "about %s: \"%s\"", part, run.err);
    assert_contains(run.err, part);
}

static struct outcome run_with(const char *setting)
{
    return RUN(.argv = WORKER("10"), .profiled = true, .env = ARGS(setting));
}

Test(settings, a_folder_that_cannot_be_made_is_named)
{
    scratch_write("file", "");
    assert_one_line(run_with("LOCKPROF_DIR=file"), "file");
    assert_one_line(run_with("LOCKPROF_DIR=file/runs"), "file/runs");
    assert_one_line(run_with(text_format("LOCKPROF_DIR=%s", (char *)kept(g_strnfill(5000, 'x')))),
                    "lockprof");
}

Test(settings, an_unwritable_folder_is_named)
{
    RUN_OK(.argv = ARGS("mkdir", "-m", "500", "closed"));
    const char *const *argv =
        args_join(ARGS("env", text_format("LD_PRELOAD=%s", shim_path())), WORKER("10"));
    if (geteuid() == 0)
        argv = args_join(ARGS("setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"), argv);
    struct outcome run = RUN(.argv = argv, .env = ARGS("LOCKPROF_DIR=closed"));
    assert_one_line(run, "closed");
    assert_contains(run.err, "Permission denied");
}

Test(settings, a_mistyped_value_is_named)
{
    const char *const *settings =
        ARGS("LOCKPROF_MIN_BLOCK=100", "LOCKPROF_MIN_BLOCK=fast", "LOCKPROF_MIN_BLOCK=-1ms",
             "LOCKPROF_MIN_BLOCK=1msx", "LOCKPROF_MIN_BLOCK=99999999999999999999999s",
             "LOCKPROF_MAX_SIZE=big", "LOCKPROF_MAX_SIZE=1X", "LOCKPROF_MAX_SIZE=-1G",
             "LOCKPROF_MAX_SIZE=99999999999999999999G", "LOCKPROF_TRACE=maybe",
             "LOCKPROF_TRACE=two\nlines");
    for (; *settings; settings++)
        assert_one_line(run_with(*settings), kept(g_strndup(*settings, strcspn(*settings, "="))));
}

Test(settings, a_mistyped_name_is_named)
{
    assert_one_line(run_with("LOCKPROF_MINBLOCK=1ms"), "LOCKPROF_MINBLOCK");
}

Test(settings, a_run_of_many_processes_complains_once)
{
    scratch_write("file", "");
    for (const char *const *setting = ARGS("LOCKPROF_MAX_SIZE=big", "LOCKPROF_DIR=file"); *setting;
         setting++) {
        const char *const *script = ARGS("sh", "-c", "/bin/true; /bin/true; \"$@\"", "sh");
        assert_one_line(
            RUN(.argv = args_join(script, WORKER("10")), .profiled = true, .env = ARGS(*setting)),
            "lockprof");
    }
}

Test(settings, values_as_people_type_them_are_accepted_silently)
{
    const char *const *settings =
        ARGS("LOCKPROF_MIN_BLOCK=1.5ms", "LOCKPROF_MIN_BLOCK=0",
             "LOCKPROF_MIN_BLOCK=", "LOCKPROF_MIN_BLOCK=2ms\r", "LOCKPROF_MAX_SIZE=100M",
             "LOCKPROF_MAX_SIZE=100MB", "LOCKPROF_MAX_SIZE=1g", "LOCKPROF_MAX_SIZE=1.5G",
             "LOCKPROF_TRACE=0",
             "LOCKPROF_TRACE=", text_format("LOCKPROF_DIR=%s", scratch_path("a b/c/")));
    for (; *settings; settings++) {
        struct outcome run = run_with(*settings);
        cr_assert_str_empty(run.err, "%s: %s", *settings, run.err);
        cr_assert_eq(worker_acquisitions(report_json(run.runs, NULL)), 20);
    }
}

Test(settings, runs_that_start_together_stay_apart)
{
    const char *script = "for i in 1 2 3 4 5 6 7 8; do LD_PRELOAD=$0 $1 10 & done; wait";
    struct outcome run =
        RUN_OK(.argv = ARGS("sh", "-c", script, shim_path(), test_program("survival/worker")));
    cr_assert_eq(worker_acquisitions(report_json(run.runs, NULL)), 20);
    cr_assert_eq(worker_acquisitions(report_json(run.runs, ARGS("--all"))), 8 * 20);
}
