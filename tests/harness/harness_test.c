/* The harness and the scripts around it, on which every other verdict rests. */
#include <signal.h>

#include "support/support.h"

Test(harness, gives_a_commands_output_and_status)
{
    struct outcome run = RUN(.argv = ARGS("sh", "-c", "cat; echo $WORD >&2; exit 3"),
                             .env = ARGS("WORD=two"), .input = "one\n");
    cr_assert_eq(run.status, 3);
    cr_assert_str_eq(run.out, "one\n");
    cr_assert_str_eq(run.err, "two\n");
}

Test(harness, talks_to_a_program_in_the_background)
{
    struct process *sleeper = START(.argv = ARGS(test_program("harness/sleeper")));
    process_wait_for_line(sleeper, "asleep");
    process_send(sleeper, "go\n");
    cr_assert_str_eq(process_finish(sleeper).out, "asleep\nwoke\n");
}

Test(harness, starts_and_kills_a_server)
{
    int port = free_port();
    struct process *redis = redis_start(port, false);
    cr_assert_str_eq(server_ask(port, "PING\r\n", "\n"), "+PONG\r\n");
    cr_assert_eq(process_kill(redis, SIGKILL).status, 128 + SIGKILL);
}

Test(scripts, count_a_suite_that_dies_as_a_failure)
{
    scratch_write("tests/area/a_test.sh", "echo ok 1; echo 'ok 2 # SKIP why'; echo not ok 3");
    scratch_write("tests/area/b_test.sh", "echo ok 1; exit 7");
    struct outcome run = RUN(.argv = ARGS(source_path("scripts/run-tests.sh"), ".", "area"),
                             .env = ARGS("CRITERION_ONLY", "FILTER"));
    cr_assert_eq(run.status, 1);
    assert_contains(run.out, "\n2 passed, 2 failed, 1 skipped\n");
}

Test(scripts, name_only_the_missing_packages)
{
    scratch_write("packages/some.txt", "# comment\ndash command sh\nabsent-dev header absent.h\n");
    RUN_OK(.argv = ARGS("cp", source_path("scripts/packages.sh"), "."));
    struct outcome run = RUN(.argv = ARGS("./packages.sh", "check", "some"));
    cr_assert_eq(run.status, 1);
    assert_contains(run.err, "apt-get install absent-dev\n");
}
