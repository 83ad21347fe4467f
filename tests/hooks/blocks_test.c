/* Every family of blocking calls, against known answers. */
#include <glib.h>

#include "hooks/bounds.h"

struct trial {
    json_t *calls;
    json_t *report;
};

/* `locked` is that word, or NULL. */
static struct trial run_family(const char *family, const char *locked, const char *min_block)
{
    struct outcome run = RUN_OK(.argv = ARGS(test_program("hooks/blocks"), family, locked),
                                .env = ARGS(min_block), .profiled = true);
    return (struct trial){json_parse(run.out), report_json(run.runs, NULL)};
}

static json_t *row_of(const json_t *rows, const char *call)
{
    size_t i;
    json_t *row;
    json_array_foreach(rows, i, row)
    {
        if (!strcmp(json_text_at(row, "call"), call) &&
            stack_frame(json_at(row, "stack"), "make_calls_"))
            return row;
    }
    cr_expect_fail("no row for %s", call);
    return NULL;
}

static void check_rows(struct trial trial, const char *list)
{
    size_t i;
    json_t *measured;
    json_array_foreach(trial.calls, i, measured)
    {
        const char *call = json_text_at(measured, "call"), *peer = json_text_at(measured, "peer");
        json_t *row = row_of(json_at(trial.report, list), call);
        if (!row)
            continue;
        expect_int(row, "count", 1, call);
        assert_within_2_percent(json_int_at(row, "total_ns"), measured, call);
        cr_expect(!*peer || !g_strcmp0(json_string_value(json_at(row, "peer")), peer),
                  "%s: the peer is %s, not %s", call, json_show(json_at(row, "peer")), peer);
    }
}

static void check_family(const char *family, size_t calls, const char *min_block)
{
    struct trial plain = run_family(family, NULL, min_block);
    cr_assert_eq(json_array_size(plain.calls), calls);
    check_rows(plain, "blocks");
    cr_expect_eq(json_size_at(plain.report, "pins"), 0);

    struct trial pinned = run_family(family, "locked", min_block);
    check_rows(pinned, "pins");
    cr_expect_eq(json_size_at(pinned.report, "pins"), calls);
    cr_expect_str_eq(json_text_at(pinned.report, "pins.0.lock"), "guard");
    cr_expect(json_bool_at(pinned.report, "pins.0.latent"));
}

#define EVERY_CALL "LOCKPROF_MIN_BLOCK=0us"

Test(blocks, sleeps)
{
    check_family("sleep", 10, NULL);
}

Test(blocks, polls)
{
    check_family("poll", 7, NULL);
}

Test(blocks, receives)
{
    check_family("receive", 10, NULL);
}

Test(blocks, sends)
{
    check_family("send", 10, NULL);
}

Test(blocks, connects_accepts_and_lookups)
{
    check_family("connect", 4, EVERY_CALL);
}

Test(blocks, files)
{
    check_family("file", 14, EVERY_CALL);
}

Test(blocks, barriers_joins_and_children)
{
    check_family("join", 8, NULL);
}

Test(blocks, conditions_semaphores_and_futexes)
{
    check_family("wake", 9, NULL);
}

Test(blocks, name_who_woke_them)
{
    struct trial trial = run_family("wake", NULL, NULL);
    size_t i;
    json_t *measured;
    json_array_foreach(trial.calls, i, measured)
    {
        const char *call = json_text_at(measured, "call");
        json_t *row = row_of(json_at(trial.report, "blocks"), call);
        cr_assert_eq(json_size_at(row, "woken_by"), 1, "%s", json_show(row));
        expect_frame(row, "woken_by.0.stack", "waker_by_", call);
        assert_within_2_percent(json_int_at(row, "woken_by.0.total_ns"), measured, call);
    }
}

Test(blocks, are_never_calls_that_cannot_sleep)
{
    struct trial trial = run_family("none", "locked", EVERY_CALL);
    expect_int(report_lock(trial.report, "guard"), "acquisitions", 9, "guard");
    cr_assert_eq(json_size_at(trial.report, "pins"), 0, "%s",
                 json_show(json_at(trial.report, "pins")));
}
