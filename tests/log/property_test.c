/* Whatever a seeded program does, the reader gets back what the shim wrote. */
#include "support/support.h"

enum { SEEDS = 6 };

static long long calls_in(const json_t *rows, const char *call)
{
    long long calls = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        calls += strcmp(json_text_at(row, "call"), call) == 0 ? json_int_at(row, "count") : 0;
    }
    return calls;
}

#define assert_same(actual, expected)                                                        \
    cr_assert_eq(actual, expected, "seed %d, %s: %s is %lld, not %lld", seed, name, #actual, \
                 (long long)(actual), (long long)(expected))

static void check_lock(int seed, const json_t *report, const json_t *done, const char *name)
{
    const json_t *lock = report_lock(report, name);
    assert_same(json_int_at(lock, "acquisitions"), json_int_at(done, name));
    assert_same(json_int_at(lock, "hold.count"), json_int_at(done, name));
    long long parts_ns =
        json_int_at(lock, "wait.handoff_ns") + json_int_at(lock, "wait.unattributed_ns");
    for (size_t i = 0; i < json_size_at(lock, "holders"); i++)
        parts_ns += json_int_at(lock, text_format("holders.%zu.blamed_ns", i));
    assert_same(parts_ns, json_int_at(lock, "wait.total_ns"));
}

static void check_seeds(int first_seed, const char *const *env)
{
    for (int seed = first_seed; seed < first_seed + SEEDS; seed++) {
        const char *name = seed % 2 ? "kill" : "exit";
        struct outcome run =
            RUN(.argv = ARGS(test_program("log/random_work"), text_format("%d", seed), name),
                .env = env, .profiled = true);
        const json_t *done = json_parse(run.out), *report = report_json(run.runs, NULL);
        cr_assert_str_eq(json_text_at(report, "processes.1.state"), seed % 2 ? "killed" : "exited");
        assert_lacks(REPORT(run.runs).err, "damaged");
        assert_same(json_int_at(report, "dropped_events"), 0);
        assert_same(json_int_at(report_lock(report, "new_item"), "instances"),
                    json_int_at(done, "items"));
        assert_same(calls_in(json_at(report, "pins"), "usleep"), json_int_at(done, "usleep"));
        assert_same(calls_in(json_at(report, "blocks"), "nanosleep"),
                    json_int_at(done, "nanosleep"));
        for (const char *const *lock = ARGS("outer_lock", "inner_lock", "table_lock", "new_item");
             *lock; lock++)
            check_lock(seed, report, done, *lock);
    }
}

Test(property, counts_come_back_exactly)
{
    check_seeds(100, NULL);
}

Test(property, counts_come_back_exactly_from_a_trace)
{
    check_seeds(200, ARGS("LOCKPROF_TRACE=1", "LOCKPROF_MIN_BLOCK=0us"));
}
