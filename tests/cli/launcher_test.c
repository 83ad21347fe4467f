#include <elf.h>
#include <glib.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/support.h"

#define LOCKPROF build_path("lockprof")
#define SUBJECT test_program("cli/subject")
#define LAUNCH(...) RUN(.argv = ARGS(LOCKPROF, __VA_ARGS__))
#define THE_PIN "left_lock was held across usleep()"

Test(launcher, reports_on_stderr_and_leaves_the_output_and_status_alone)
{
    struct outcome run =
        RUN(.argv = ARGS(LOCKPROF, "sh", "-c", "$0 pin; cat; exit 7", SUBJECT), .input = "typed\n");
    cr_assert_eq(run.status, 7);
    cr_assert_str_eq(run.out, "typed\n");
    assert_contains(run.err, THE_PIN);
    cr_assert_eq(json_int_at(report_pin(report_json(run.runs, NULL), NULL, NULL), "count"), 1);
}

Test(launcher, passes_on_options_that_follow_the_program)
{
    cr_assert_str_eq(LAUNCH("echo", "--html", "-o", "--", "x").out, "--html -o -- x\n");
    cr_assert_str_eq(LAUNCH("--", "echo", "x").out, "x\n");
}

Test(launcher, writes_the_page_and_keeps_runs_apart)
{
    LAUNCH("-o", "-odd/runs", SUBJECT, "pin");
    struct outcome second = LAUNCH("-o", "-odd/runs", "--html", "page.html", SUBJECT, "quiet");
    assert_contains(second.err, "Nothing found");
    assert_contains(file_read(scratch_path("page.html"), NULL), "right_lock");
    json_t *both = report_json(scratch_path("-odd/runs"), ARGS("--all"));
    cr_assert_eq(json_int_at(report_lock(both, "right_lock"), "acquisitions"), 2);
}

Test(launcher, refuses_a_page_it_cannot_write_before_running_anything)
{
    struct outcome run = LAUNCH("--html", "missing/page.html", "echo", "ran");
    cr_assert_eq(run.status, 2);
    cr_assert_str_eq(run.out, "");
    assert_contains(run.err, "cannot write missing/page.html: No such file");
}

Test(launcher, runs_the_program_unprofiled_if_it_cannot_make_the_folder)
{
    struct outcome run = LAUNCH("-o", scratch_write("file", ""), "echo", "ran");
    cr_assert_eq(run.status, 0);
    cr_assert_str_eq(run.out, "ran\n");
    cr_assert_eq(text_count(run.err, "\n"), 1);
    assert_contains(run.err, "cannot record in");
}

Test(launcher, exits_as_a_shell_does_for_what_it_cannot_run)
{
    cr_assert_eq(LAUNCH("no-such-program").status, 127);
    cr_assert_eq(LAUNCH(scratch_write("notes", "text")).status, 126);
    assert_contains(LAUNCH("notes").err, "did you mean ./notes?");
    cr_assert_eq(RUN(.argv = ARGS(LOCKPROF)).status, 2);
    assert_contains(LAUNCH("--timout", "1s", "true").err, "did you mean '--timeout'?");
    assert_contains(LAUNCH("--timeout", "30", "true").err, "takes a time with a unit");
}

Test(launcher, reports_a_program_that_dies_of_a_signal)
{
    struct outcome run = LAUNCH("sh", "-c", "$0 pin; kill -KILL $$", SUBJECT);
    cr_assert_eq(run.status, 128 + SIGKILL);
    assert_contains(run.err, THE_PIN);
}

Test(launcher, passes_a_signal_on_and_still_reports)
{
    struct process *launcher = START(.argv = ARGS(LOCKPROF, SUBJECT, "serve"));
    process_wait_for_line(launcher, "ready");
    kill(launcher->pid, SIGTERM);
    siginfo_t info;
    waitid(P_PID, launcher->pid, &info, WEXITED | WNOWAIT);
    struct outcome run = process_finish(launcher);
    cr_assert_eq(run.status, 42);
    assert_contains(run.err, THE_PIN);
}

Test(launcher, hands_the_program_its_own_signal_state)
{
    const char *script = "trap '' HUP CHLD; exec \"$@\" grep -E '^Sig(Blk|Ign)' /proc/self/status";
    struct outcome bare = RUN_OK(.argv = ARGS("bash", "-c", script, "bash"));
    struct outcome launched = RUN_OK(.argv = ARGS("bash", "-c", script, "bash", LOCKPROF));
    assert_contains(bare.out, "SigIgn");
    cr_assert_str_eq(launched.out, bare.out);
}

Test(launcher, at_the_timeout_dumps_the_threads_and_kills_the_whole_run)
{
    /* The `cat` is the launcher's child, but no part of the run: it must live to pass the dump on.
     */
    struct outcome run = RUN(.argv = ARGS("bash", "-c",
                                          "(exec \"$@\" 2> >(cat >&2; touch done)); status=$?; "
                                          "until [ -e done ]; do sleep 0.01; done; exit $status",
                                          "bash", LOCKPROF, "--timeout", "3s", SUBJECT, "hang"));
    cr_assert_eq(run.status, 124, "%s", run.err);
    assert_contains(run.err, "still runs after 3.0 s");
    assert_contains(run.err, "holds left_lock");
    assert_contains(run.err, "error: deadlock");
    pid_t daemon = atoi(run.out);
    cr_assert(daemon > 0 && kill(daemon, 0) != 0, "the daemon %d lives", daemon);
    json_t *report = report_json(run.runs, NULL);
    cr_assert_str_eq(json_text_at(report, "processes.0.state"), "killed");
    cr_assert_geq(json_int_at(report, "duration_ns"), 2000000000);
}

Test(launcher, at_the_timeout_names_a_call_that_is_no_finding_but_never_returned)
{
    struct outcome run = LAUNCH("--timeout", "2s", "sleep", "50");
    cr_assert_eq(run.status, 124);
    assert_contains(run.err, "Still blocked at the end: 1 thread");
}

Test(launcher, does_not_wait_for_the_timeout)
{
    cr_assert_eq(LAUNCH("--timeout", "1h", "false").status, 1);
}

Test(launcher, keeps_an_existing_preload_and_adds_its_own_once)
{
    struct outcome run = RUN_OK(.argv = ARGS(LOCKPROF, LOCKPROF, "printenv", "LD_PRELOAD"),
                                .env = ARGS("LD_PRELOAD=libm.so.6"));
    cr_assert_str_eq(run.out, text_format("libm.so.6:%s\n", shim_path()));
}

Test(launcher, never_records_our_own_tools)
{
    struct outcome run =
        RUN_OK(.argv = ARGS(LOCKPROF, "sh", "-c", "$0 --version; $1 --version; :", reporter_path(),
                            LOCKPROF));
    assert_lacks(json_show(json_at(report_json(run.runs, NULL), "processes")), "lockprof");
}

Test(launcher, profiles_sanitizer_builds)
{
    const char *const *names = ARGS("address", "thread", "undefined");
    for (; *names; names++) {
        struct outcome run =
            RUN(.argv = ARGS(LOCKPROF, test_program(text_format("cli/subject-%s", *names)), "pin"),
                .env = ARGS("ASAN_OPTIONS=detect_leaks=0"));
        cr_expect_eq(run.status, 0, "%s: %s", *names, run.err);
        assert_contains(run.err, THE_PIN);
    }
}

Test(launcher, says_that_it_cannot_profile_a_static_program)
{
    struct outcome run = LAUNCH(test_program("cli/subject-static"), "pin");
    cr_assert_eq(run.status, 0);
    assert_contains(run.err, "statically linked");
    assert_lacks(run.err, "Nothing found");
    cr_assert_eq(REPORT("check", run.runs).status, 2);
}

Test(launcher, says_that_it_cannot_profile_another_architecture)
{
    size_t size;
    char *bytes = file_read(SUBJECT, &size);
    ((Elf64_Ehdr *)bytes)->e_machine = EM_S390;
    const char *path = scratch_path("foreign");
    cr_assert(g_file_set_contents(path, bytes, (gssize)size, NULL) && chmod(path, 0700) == 0);
    struct outcome run = LAUNCH(path);
    assert_contains(run.err, "another architecture");
    assert_contains(run.err, "Exec format error");
    cr_assert_eq(run.status, 126);
}

Test(launcher, says_that_it_cannot_profile_a_setgid_program)
{
    gid_t groups[64] = {0};
    int count = getgroups(G_N_ELEMENTS(groups), groups);
    gid_t other = getuid() == 0 ? 1 : getgid();
    for (int i = 0; i < count; i++)
        other = groups[i] != getgid() ? groups[i] : other;
    if (other == getgid() || prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1)
        cr_skip_test("this user cannot make a setgid program");
    const char *path = scratch_path("setgid");
    RUN_OK(.argv = ARGS("cp", SUBJECT, path));
    cr_assert(chown(path, -1, other) == 0 && chmod(path, 02710) == 0);
    struct outcome run = LAUNCH(path, "pin");
    cr_assert_eq(run.status, 0);
    assert_contains(run.err, "setuid, setgid");
}

Test(launcher, finds_its_files_in_a_moved_tree_with_a_space_in_its_path)
{
    RUN_OK(.argv = ARGS("install", "-D", "-t", "my tools/bin", LOCKPROF,
                        build_path("lockprof-report")));
    RUN_OK(.argv = ARGS("ln", "-s", "my tools/bin/lockprof", "link"));
    struct outcome alone = RUN(.argv = ARGS(scratch_path("link"), SUBJECT, "pin"));
    cr_assert_eq(alone.status, 2);
    assert_contains(alone.err, "cannot find liblockprof.so");
    RUN_OK(.argv = ARGS("install", "-D", "-t", "my tools/lib", shim_path()));
    assert_contains(RUN_OK(.argv = ARGS(scratch_path("link"), SUBJECT, "pin")).err, THE_PIN);
}
