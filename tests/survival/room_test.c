/* With no room for its log the program runs on, and the loss is counted and shown. */
#include <signal.h>
#include <sys/stat.h>

#include "worker.h"

#define ROUNDS "200000"
enum { ALL_ROUNDS = 2 * 200000 };

static void assert_loss_is_counted(struct outcome run, const char *runs, const char *cause)
{
    cr_assert_eq(run.status, 0, "status %d: %s", run.status, run.err);
    cr_assert_str_eq(run.out, "started\nworked\n");
    cr_assert_str_empty(run.err);

    json_t *report = report_json(runs, NULL);
    long long pins = worker_pins(report), dropped = json_int_at(report, "dropped_events");
    cr_assert_eq(worker_acquisitions(report), ALL_ROUNDS);
    cr_assert(pins > 0 && pins < ALL_ROUNDS, "%lld pins", pins);
    cr_assert_geq(pins + dropped, ALL_ROUNDS, "%lld pins and %lld dropped", pins, dropped);
    struct outcome summary = REPORT(runs);
    assert_contains(summary.out, "Lost: ");
    assert_contains(summary.out, cause);
}

Test(room, at_the_size_cap)
{
    struct outcome run = RUN(.argv = WORKER(ROUNDS), .profiled = true,
                             .env = ARGS(EVERY_BLOCK, "LOCKPROF_MAX_SIZE=1M"));
    assert_loss_is_counted(run, run.runs, "LOCKPROF_MAX_SIZE");
    struct stat log;
    cr_assert(stat(log_in(run.runs), &log) == 0);
    cr_assert_leq(log.st_blocks * 512, (1 << 20) + (64 << 10), "%ld blocks", log.st_blocks);
}

Test(room, past_the_cap_the_thread_dump_stays_right)
{
    struct outcome run = RUN(.argv = WORKER(ROUNDS, "kill"), .profiled = true,
                             .env = ARGS(EVERY_BLOCK, "LOCKPROF_MAX_SIZE=1M"));
    cr_assert_gt(json_int_at(report_json(run.runs, NULL), "dropped_events"), 0);
    json_t *dump = threads_json(run.runs, NULL);
    cr_assert(json_find(json_at(dump, "threads"), "holds.0", "last_lock"), "%s", json_show(dump));
}

Test(room, under_a_file_size_limit)
{
    struct outcome run = RUN(.argv = args_join(ARGS("prlimit", "--fsize=1000000"), WORKER(ROUNDS)),
                             .profiled = true, .env = ARGS(EVERY_BLOCK));
    assert_loss_is_counted(run, run.runs, "limit");
}

/* The disk is a small tmpfs, in a mount namespace that ends with the command. */
static struct outcome run_on_small_disk(const char *size, const char *preparation)
{
    if (RUN(.argv = ARGS("unshare", "-Urm", "mount", "-t", "tmpfs", "none", ".")).status != 0)
        cr_skip_test("this machine does not allow a private mount");
    const char *script =
        text_format("mkdir -p disk copy; mount -t tmpfs -o size=%s none disk; %s;"
                    "LOCKPROF_DIR=disk LD_PRELOAD=\"$0\" \"$1\" " ROUNDS " && cp -r disk/. copy",
                    size, preparation);
    return RUN(.argv = ARGS("unshare", "-Urm", "sh", "-c", script, shim_path(),
                            test_program("survival/worker")),
               .env = ARGS(EVERY_BLOCK));
}

Test(room, on_a_disk_that_fills_up)
{
    assert_loss_is_counted(run_on_small_disk("1M", "true"), scratch_path("copy"), "disk");
}

Test(room, on_a_disk_that_is_full_from_the_start)
{
    struct outcome run = run_on_small_disk("64k", "head -c 64k /dev/zero >disk/filler");
    cr_assert_eq(run.status, 0, "status %d: %s", run.status, run.err);
    cr_assert_str_eq(run.out, "started\nworked\n");
    cr_assert_eq(text_count(run.err, "\n"), 1, "%s", run.err);
    assert_contains(run.err, "No space left");
}

Test(room, the_program_never_notices_whatever_is_left)
{
    for (const char *const *size = ARGS("4k", "8k", "16k", "40k", "100k"); *size; size++) {
        struct outcome run = run_on_small_disk(*size, "true");
        cr_assert_eq(run.status, 0, "%s: status %d: %s", *size, run.status, run.err);
        cr_assert_str_eq(run.out, "started\nworked\n");
        cr_assert_leq(text_count(run.err, "\n"), 1, "%s", run.err);
    }
}

Test(room, the_run_is_deleted_under_the_program)
{
    struct process *worker = START(.argv = WORKER("0"), .profiled = true, .env = ARGS(EVERY_BLOCK));
    process_wait_for_line(worker, "started");
    RUN_OK(.argv = ARGS("rm", "-r", worker->runs));
    for (long goal = worker_progress() + ALL_ROUNDS; worker_progress() < goal;)
        process_keep_waiting(worker, "progress");
    cr_assert_str_empty(process_kill(worker, SIGKILL).err);
}
