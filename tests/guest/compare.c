#include "compare.h"

#include <glib.h>

enum { HOST_CANNOT_RUN = 77 };

static void assert_same_text(const char *bare, const char *profiled, const char *stream)
{
    size_t line = 0;
    for (size_t i = 0; bare[i] == profiled[i]; i++) {
        if (!bare[i])
            return;
        if (bare[i] == '\n')
            line = i + 1;
    }
    cr_assert_fail("%s differs.\nWithout the shim:\n%.300s\nWith it:\n%.300s", stream, bare + line,
                   profiled + line);
}

void assert_same_outcome(struct outcome bare, struct outcome profiled)
{
    cr_assert_eq(profiled.status, bare.status, "status %d became %d after:\n%s%s", bare.status,
                 profiled.status, profiled.out + MAX(strlen(profiled.out), 300) - 300,
                 profiled.err);
    assert_same_text(bare.err, profiled.err, "Standard error");
    assert_same_text(bare.out, profiled.out, "Standard output");
}

long long sum_rows(const json_t *report, const char *list, const char *key, const char *name,
                   const char *path)
{
    long long sum = 0;
    size_t index;
    const json_t *row;
    json_array_foreach(json_at(report, list), index, row)
    {
        const char *own = json_string_value(json_at(row, key));
        if (own && g_str_has_prefix(own, name))
            sum += json_int_at(row, path);
    }
    return sum;
}

/* Another guest's wrapper can be the innermost frame. */
static long long count_proving_pins(const json_t *report)
{
    return sum_rows(report, "pins", "stack.0.function", "leave_proof", "count") +
           sum_rows(report, "pins", "stack.1.function", "leave_proof", "count");
}

void assert_proofs(const json_t *report, const char *out)
{
    int proofs = text_count(out, "proof\n");
    cr_assert_gt(proofs, 0);
    long long acquisitions = sum_rows(report, "locks", "name", "proof_lock", "acquisitions");
    long long pins = count_proving_pins(report);
    cr_assert(acquisitions == proofs && pins == proofs,
              "%d proofs, but %lld acquisitions and %lld pins: %s", proofs, acquisitions, pins,
              json_show(json_at(report, "pins")));
    cr_assert_eq(json_int_at(report, "dropped_events"), 0);
}

static struct outcome run_host(struct comparison comparison, const char *shim,
                               const char *const *settings)
{
    const char *const *argv =
        ARGS(test_program(text_format("guest/%s", comparison.program)), comparison.host);
    if (comparison.limit)
        argv = args_join(ARGS("prlimit", comparison.limit), argv);
    const char *preload = text_format("LD_PRELOAD=%s %s %s", comparison.preload_first ?: "", shim,
                                      comparison.preload_last ?: "");
    return RUN(.argv = argv, .env = args_join(ARGS(preload), settings));
}

static json_t *compare_with(struct comparison comparison, struct outcome bare,
                            const char *const *settings)
{
    struct outcome profiled = run_host(comparison, shim_path(), settings);
    assert_same_outcome(bare, profiled);
    struct outcome reading = REPORT(profiled.runs, "--json");
    cr_assert_eq(reading.status, 0, "%s", reading.err);
    assert_lacks(reading.err, "damaged");
    json_t *report = json_parse(reading.out);
    if (!comparison.may_lose || json_int_at(report, "dropped_events") == 0)
        assert_proofs(report, profiled.out);
    if (!comparison.misuses_locks)
        assert_no_error_finding(report);
    return report;
}

json_t *compare_host(struct comparison comparison)
{
    struct outcome bare = run_host(comparison, "", ARGS(NULL));
    if (bare.status == HOST_CANNOT_RUN)
        cr_skip_test("not allowed here: %s",
                     strrchr(g_strchomp(kept(g_strdup(bare.out))), '\n') + 1);
    cr_assert_eq(bare.status, comparison.status, "status %d without the shim:\n%s%s", bare.status,
                 bare.out, bare.err);
    json_t *report = compare_with(comparison, bare, ARGS(NULL));
    /* Now every call takes the recorder's longest path. */
    if (!comparison.once)
        compare_with(comparison, bare, ARGS("LOCKPROF_TRACE=1", "LOCKPROF_MIN_BLOCK=0us"));
    return report;
}
