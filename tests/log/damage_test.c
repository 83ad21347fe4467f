#include <unistd.h>

#include "analysis/analysis.h"
#include "log/draft.h"

enum { LOCK = 0x14000, FRAMES = 6, WAITS_PER_FRAME = 400, WAITS = FRAMES * WAITS_PER_FRAME + 1 };

/* Wait N starts at N times 100 us, and lasts this long. */
static uint64_t duration_of(uint64_t wait)
{
    return wait * 2654435761 % 65521;
}

static struct draft *busy_draft(struct draft_slot **worker)
{
    struct draft *draft = draft_new();
    *worker = draft_slot(draft_process(draft, 100), 2, "worker");
    for (uint64_t i = 0; i < WAITS; i++) {
        PUT(*worker, LOG_WAIT, i * 100 * US, duration_of(i), LOCK, GLOBAL_ORIGIN,
            CALL_PTHREAD_MUTEX_LOCK, 0, 1);
        if (i % WAITS_PER_FRAME == WAITS_PER_FRAME - 1)
            draft_flush(*worker, true);
    }
    return draft;
}

static void assert_waits_are_true(const struct profile *profile)
{
    EACH_VALUE (const struct wait_event, wait, profile->wait_events)
        assert_figure(wait->duration_ns, duration_of(wait->start_ns / (100 * US)));
}

static bool is_damaged(const struct profile *profile)
{
    return ((struct run *)profile->runs->pdata[0])->damaged;
}

Test(damage, a_log_cut_off_anywhere_gives_true_events_and_a_warning_or_an_error)
{
    struct draft_slot *worker;
    GByteArray *file = draft_bytes(busy_draft(&worker));
    guint most_waits = 0;
    for (size_t size = 0; size < file->len; size += 211) {
        g_autoptr(GError) error = NULL;
        const char *run = draft_save_bytes(file->data, size, "run");
        g_autoptr(Profile) profile = load_runs(ARGS(run), &(struct load_options){0}, &error);
        if (!profile) {
            assert_contains(error->message, run);
            cr_assert_lt(size, 2 * LOG_PAGE);
            continue;
        }
        assert_contains(warnings_of(profile), "is damaged: it is cut off");
        assert_waits_are_true(profile);
        cr_assert_geq(profile->wait_events->len, most_waits);
        most_waits = profile->wait_events->len;
    }
    assert_figure(most_waits, WAITS);
}

Test(damage, a_bad_frame_costs_only_its_own_events)
{
    struct draft_slot *worker;
    GByteArray *file = draft_bytes(busy_draft(&worker));
    cr_assert_not(is_damaged(LOAD(ARGS(draft_save_bytes(file->data, file->len, "sound")))));
    file->data[worker->stream_offset + 300] ^= 0x10;
    struct profile *profile = LOAD(ARGS(draft_save_bytes(file->data, file->len, "run")));
    assert_figure(profile->wait_events->len, WAITS - WAITS_PER_FRAME);
    assert_waits_are_true(profile);
    assert_contains(warnings_of(profile), "has a bad frame");
}

Test(damage, a_page_of_zeros_or_of_noise_is_noticed)
{
    struct draft_slot *worker;
    struct draft *draft = busy_draft(&worker);
    for (int fill = 0; fill <= 0xff; fill += 0xff) {
        for (int hit_slot = 0; hit_slot < 2; hit_slot++) {
            GByteArray *file = draft_bytes(draft);
            uint64_t page = hit_slot ? worker->offset : worker->stream_offset / LOG_PAGE * LOG_PAGE;
            memset(file->data + page, fill, LOG_PAGE);
            struct profile *profile = LOAD(ARGS(draft_save_bytes(file->data, file->len, "run")));
            cr_assert(is_damaged(profile));
            cr_assert_eq(profile->wait_events->len == 0, hit_slot);
            assert_waits_are_true(profile);
        }
    }
}

Test(damage, any_changed_byte_of_a_slot_loads_and_is_analysed)
{
    struct draft_slot *worker;
    GByteArray *file = draft_bytes(busy_draft(&worker));
    for (size_t at = worker->offset; at < worker->offset + sizeof(struct log_slot); at++) {
        file->data[at] ^= 0x81;
        g_autoptr(GError) error = NULL;
        g_autoptr(Profile) profile = load_runs(ARGS(draft_save_bytes(file->data, file->len, "run")),
                                               &(struct load_options){0}, &error);
        cr_assert(profile, "byte %zu: %s", at, error ? error->message : "");
        analysis_run(profile);
        cr_assert_leq(profile->wait_events->len, WAITS + 1);
        file->data[at] ^= 0x81;
    }
}

Test(damage, unknown_records_and_extra_fields_are_none)
{
    struct draft *draft = draft_new();
    struct draft_slot *slot = draft_main(draft_process(draft, 100));
    PUT(slot, 200, 1, 2, 3);
    draft_flush(slot, false);
    PUT(slot, LOG_WAIT, MS, US, LOCK, GLOBAL_ORIGIN, CALL_PTHREAD_MUTEX_LOCK, 0, 1, 77, 78);
    struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
    assert_figure(profile->wait_events->len, 1);
    cr_assert_not(is_damaged(profile));
}

Test(damage, a_field_past_its_limit_is_left_out)
{
    const uint64_t bad[][7] = {
        {UINT64_C(1) << 60, US, LOCK, GLOBAL_ORIGIN, CALL_FLOCK, 0, 1},
        {MS, UINT64_MAX, LOCK, GLOBAL_ORIGIN, CALL_FLOCK, 0, 1},
        {MS, US, LOCK, LOG_MAX_ORIGINS + 1, CALL_FLOCK, 0, 1},
        {MS, US, LOCK, GLOBAL_ORIGIN, CALL_COUNT, 0, 1},
        {MS, US, LOCK, GLOBAL_ORIGIN, CALL_FLOCK, 0, LOG_MAX_IDS + 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        struct draft *draft = draft_new();
        draft_put(draft_main(draft_process(draft, 100)), LOG_WAIT, NULL, 0, bad[i], 7);
        struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
        assert_figure(profile->wait_events->len, 0);
        assert_contains(warnings_of(profile), "has a bad record");
    }
}

Test(damage, a_newer_format_asks_for_an_upgrade)
{
    struct draft *draft = draft_new();
    draft->header.version = LOG_VERSION + 1;
    assert_contains(LOAD_ERROR(ARGS(draft_save(draft, "run"))), "is newer than this");
}

Test(damage, a_small_log_that_unpacks_to_gigabytes_is_refused)
{
    struct draft *draft = draft_new();
    struct draft_slot *slot = draft_slot(draft_process(draft, 100), 2, "bomb");
    while (slot->buffer->len < LOG_MAX_BUFFER - 32)
        PUT(slot, LOG_WAIT, 0, 1, 2, GLOBAL_ORIGIN, CALL_FLOCK, 0, 1);
    draft_flush(slot, true);
    g_autofree uint8_t *frame = g_memdup2(slot->stream->data, slot->stream->len);
    for (guint size = slot->stream->len, i = 0; i < 40000; i++)
        g_byte_array_append(slot->stream, frame, size);
    assert_contains(LOAD_ERROR(ARGS(draft_save(draft, "run"))), "unpacks to far more");
}

Test(damage, many_blocks_under_the_same_sixteen_locks_are_not_refused)
{
    enum { BLOCKS = 150000, FIELDS = 13 };
    struct draft *draft = draft_new();
    struct draft_slot *slot = draft_slot(draft_process(draft, 100), 2, "deep");
    uint64_t numbers[FIELDS + 5 * LOG_MAX_LISTED_HOLDS] = {0, 0, CALL_USLEEP};
    numbers[FIELDS - 1] = LOG_MAX_LISTED_HOLDS;
    for (size_t i = 0; i < LOG_MAX_LISTED_HOLDS; i++)
        numbers[FIELDS + 5 * i] = LOCK + 64 * i;
    for (uint64_t i = 0; i < BLOCKS; i++) {
        numbers[0] += numbers[1];
        numbers[1] = duration_of(i);
        draft_put(slot, LOG_BLOCK, NULL, 0, numbers, G_N_ELEMENTS(numbers));
        if (slot->buffer->len > LOG_MAX_BUFFER - 512)
            draft_flush(slot, true);
    }
    assert_figure(LOAD(ARGS(draft_save(draft, "run")))->block_events->len, BLOCKS);
}

Test(damage, a_terabyte_of_holes_is_skipped)
{
    struct draft_slot *worker;
    const char *run = draft_save(busy_draft(&worker), "run");
    cr_assert_eq(truncate(text_format("%s/" LOG_FILE_NAME, run), (off_t)1 << 40), 0);
    assert_figure(LOAD(ARGS(run))->wait_events->len, WAITS);
}
