#include <sys/stat.h>

#include "log/draft.h"

static const char *save_run(const char *name, uint32_t pid, uint64_t start_realtime_ns)
{
    struct draft *draft = draft_new();
    draft_process(draft, pid);
    draft->header.clock.start_realtime_ns = start_realtime_ns;
    return draft_save(draft, name);
}

static uint32_t first_pid(const struct profile *profile)
{
    return ((struct process *)profile->processes->pdata[0])->pid;
}

Test(runs, the_newest_is_the_one_that_began_last_whatever_its_name_or_file_time)
{
    save_run("out/renamed", 200, 2000);
    save_run("out/run-9", 100, 1000);
    scratch_write("out/notes/todo.txt", "");
    const char *const *folder = ARGS(scratch_path("out/"));

    struct profile *profile = LOAD(folder);
    assert_figure(first_pid(profile), 200);
    assert_contains(warnings_of(profile), "holds 2 runs; this is the newest, renamed");

    profile = LOAD(folder, .choice = RUNS_ALL);
    assert_figure(profile->processes->len, 2);
    assert_figure(first_pid(profile), 100);
    assert_figure(profile->duration_ns, 2000 * MS);

    assert_contains(LOAD_ERROR(folder, .choice = RUNS_ONLY_ONE), "--all");
}

Test(runs, one_that_is_named_three_ways_counts_once)
{
    const char *run = save_run("out/run-1", 100, 1);
    const char *log = text_format("%s/" LOG_FILE_NAME, run);
    assert_figure(LOAD(ARGS(run, log, scratch_path("out")))->runs->len, 1);
}

Test(runs, an_older_one_never_stands_in_for_a_newest_that_recorded_nothing)
{
    save_run("out/run-1", 100, 1);
    cr_assert_eq(mkdir(scratch_path("out/run-2"), 0700), 0);
    assert_contains(LOAD_ERROR(ARGS(scratch_path("out"))), "run-2: this run has no");
    assert_contains(warnings_of(LOAD(ARGS(scratch_path("out")), .choice = RUNS_ALL)), "run-2");
}

Test(runs, what_is_no_run_is_refused_with_its_path_and_the_cause)
{
    cr_assert_eq(mkfifo(scratch_path("pipe"), 0600), 0);
    cr_assert_eq(mkdir(scratch_path("folder"), 0700), 0);
    assert_contains(LOAD_ERROR(ARGS(scratch_path("absent"))), "absent: No such file");
    assert_contains(LOAD_ERROR(ARGS(scratch_path("folder"))), "folder: no run");
    assert_contains(LOAD_ERROR(ARGS(scratch_path("pipe"))), "pipe: not a regular file");
    assert_contains(LOAD_ERROR(ARGS(scratch_write("empty", ""))), "empty: the file is empty");
    assert_contains(LOAD_ERROR(ARGS(scratch_write("text", "hello"))), "text: not a lockprof log");
}
