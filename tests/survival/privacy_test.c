/* Logs reveal paths and addresses, so they are their owner's alone, and hold nothing more. */
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log/format.h"
#include "worker.h"

static void assert_private(const char *runs)
{
    cr_assert_eq(worker_acquisitions(report_json(runs, NULL)), 20);
    cr_assert_str_empty(RUN_OK(.argv = ARGS("find", runs, "-mindepth", "1", "-perm", "/077")).out);
}

Test(privacy, a_run_is_for_its_owner_whatever_the_umask)
{
    umask(0);
    assert_private(RUN_OK(.argv = WORKER("10"), .profiled = true).runs);
    assert_private(RUN_OK(.argv = args_join(ARGS(build_path("lockprof")), WORKER("10"))).runs);
}

Test(privacy, a_log_is_never_made_through_a_link)
{
    const char *victim = scratch_write("victim", "precious");
    RUN_OK(.argv = ARGS("mkdir", "run"));
    for (const char *const *target = ARGS(victim, scratch_path("absent")); *target; target++) {
        RUN_OK(.argv = ARGS("ln", "-sf", *target, "run/" LOG_FILE_NAME));
        struct outcome run =
            RUN_OK(.argv = WORKER("10"), .profiled = true,
                   .env = ARGS(text_format(LOG_RUN_VARIABLE "=%s", scratch_path("run"))));
        cr_assert_str_eq(run.out, "started\nworked\n");
        size_t size;
        cr_assert(strcmp(file_read(victim, &size), "precious") == 0 && size == 8);
        cr_assert(access(scratch_path("absent"), F_OK) != 0);
    }
}

/* The shim opens its log again, by name, whenever it needs more room. */
Test(privacy, a_link_that_replaces_the_log_is_not_followed)
{
    const char *victim = scratch_write("victim", "precious");
    struct process *worker = START(.argv = WORKER("0"), .profiled = true, .env = ARGS(EVERY_BLOCK));
    process_wait_for_line(worker, "started");
    RUN_OK(.argv = ARGS("ln", "-sf", victim, log_in(worker->runs)));
    for (long goal = worker_progress() + 1000000; worker_progress() < goal;)
        process_keep_waiting(worker, "progress");
    size_t size;
    cr_assert(strcmp(file_read(victim, &size), "precious") == 0 && size == 8);
}

Test(privacy, a_strangers_link_in_place_of_the_default_folder_is_not_followed)
{
    RUN_OK(.argv = ARGS("sh", "-c", "mkdir elsewhere && ln -s elsewhere lockprof.out"));
    if (lchown(scratch_path("lockprof.out"), 65534, 65534) != 0)
        cr_skip_test("only root can give a link to another user");
    struct outcome run =
        RUN_OK(.argv = WORKER("10"), .profiled = true, .env = ARGS("LOCKPROF_DIR"));
    cr_assert_str_empty(RUN_OK(.argv = ARGS("ls", "-A", "elsewhere")).out);
    assert_contains(run.err, "lockprof.out");
}

Test(privacy, a_log_has_no_payload_argument_or_environment)
{
    struct outcome run =
        RUN_OK(.argv = ARGS(test_program("survival/confidant"), "hush-payload"), .profiled = true,
               .env = ARGS(EVERY_BLOCK, "LOCKPROF_TRACE=1", "HUSH_NAME=hush-value"));
    size_t size;
    const char *log = file_read(log_in(run.runs), &size);
    /* So short a log is not yet compressed, as finding the file's name shows. */
    cr_assert(memmem(log, size, "public-file-name", 16));
    cr_assert_null(memmem(log, size, "hush-", 5));
    cr_assert_null(memmem(log, size, "HUSH_", 5));
    assert_lacks(REPORT(run.runs, "--json").out, "hush-");
}
