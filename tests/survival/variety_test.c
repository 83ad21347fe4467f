/* A program with many stacks or many locks still gets exact counts, in a small log. */
#include <sys/stat.h>

#include "worker.h"

static struct outcome run_varied(const char *scene, const char *rounds)
{
    return RUN_OK(.argv = ARGS(test_program("survival/varied"), scene, rounds), .profiled = true);
}

Test(variety, a_log_follows_the_stacks_not_the_calls)
{
    const char *runs = run_varied("stacks", "10000000").runs;
    struct stat log;
    cr_assert(stat(log_in(runs), &log) == 0);
    cr_assert_leq(log.st_blocks * 512, 1500000, "%ld blocks", log.st_blocks);

    json_t *blocks = json_at(report_json(runs, NULL), "blocks");
    long long calls = 0;
    for (size_t i = 0; i < json_array_size(blocks); i++)
        calls += json_int_at(json_array_get(blocks, i), "count");
    cr_assert_eq(calls, 10000000);
}

Test(variety, threads_that_fight_over_a_full_table_of_locks_lose_no_count)
{
    json_t *report = report_json(run_varied("instances", "2000000").runs, NULL);
    cr_assert_eq(json_int_at(report, "dropped_events"), 0);
    cr_assert_eq(json_int_at(report, "locks.0.acquisitions"), 4 * 2000000);
}
