#include "log/draft.h"

enum { LOCK = 0x14000 };

Test(totals, adds_moved_and_present_counters_across_threads_and_processes)
{
    struct draft *draft = draft_new();
    for (uint32_t pid = 100; pid <= 200; pid += 100) {
        struct draft_process *process = draft_process(draft, pid);
        PUT(draft_main(process), LOG_COUNT, HEAP_ORIGIN, 1000);
        PUT(draft_main(process), LOG_COUNT, HEAP_ORIGIN + 1, 3);
        draft_main(process)->counters[GLOBAL_ORIGIN] = draft_counter(7);
        struct draft_slot *worker = draft_slot(process, 2, "worker");
        worker->counters[GLOBAL_ORIGIN] = draft_counter(10);
        worker->counters[HEAP_ORIGIN] = draft_counter(1);
    }
    struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
    assert_figure(profile->locks->len, 2);
    assert_figure(lock_named(profile, GLOBAL_NAME)->acquisitions, 34);
    assert_figure(lock_named(profile, GLOBAL_NAME)->instances, 2);
    assert_figure(lock_named(profile, HEAP_NAME)->acquisitions, 2002);
    assert_figure(lock_named(profile, HEAP_NAME)->instances, 6);
}

Test(totals, counts_once_what_a_kill_left_in_both_a_record_and_the_slot)
{
    struct draft *draft = draft_new();
    struct draft_process *process = draft_process(draft, 100);
    struct draft_slot *counting = draft_slot(process, 2, ""),
                      *tallying = draft_slot(process, 3, "");
    struct draft_slot *holding = draft_slot(process, 4, "");
    counting->counters[GLOBAL_ORIGIN] = draft_counter(9);
    PUT(counting, LOG_COUNT, GLOBAL_ORIGIN, 9);
    draft_flush(counting, true);
    uint64_t key = draft_tally_key(LOG_TALLY_HOLD, GLOBAL_ORIGIN, 1, 0);
    tallying->tallies[3] = (struct log_tally){key, 9, 900, 100};
    PUT(tallying, LOG_TALLY, key, 9, 900, 100);
    holding->fields.burst = (struct log_burst){MS, MS, LOCK, GLOBAL_ORIGIN, 0, 1, 2, 3, US};
    PUT(holding, LOG_HOLD, MS, MS, LOCK, GLOBAL_ORIGIN, 0, 1, 2, 3, US);

    struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
    assert_figure(lock_named(profile, GLOBAL_NAME)->acquisitions, 9);
    assert_figure(lock_named(profile, GLOBAL_NAME)->hold.total_ns, 900);
    cr_assert_not(lock_named(profile, GLOBAL_NAME)->hold_sampled);
    assert_figure(profile->hold_events->len, 1);
}

Test(totals, keeps_a_bucket_that_filled_again_after_it_moved_out)
{
    struct draft *draft = draft_new();
    struct draft_slot *slot = draft_main(draft_process(draft, 100));
    uint64_t key = draft_tally_key(LOG_TALLY_HOLD, GLOBAL_ORIGIN, 1, 0);
    PUT(slot, LOG_TALLY, key, 9, 900, 100);
    slot->tallies[0] = (struct log_tally){key, 2, 200, 100};
    assert_figure(lock_named(LOAD(ARGS(draft_save(draft, "run"))), GLOBAL_NAME)->hold.count, 11);
}

Test(totals, a_lock_that_is_created_beside_a_used_one_but_never_taken_is_no_instance)
{
    enum { UNUSED_ORIGIN = 4 };
    struct draft *draft = draft_new();
    struct draft_slot *slot = draft_main(draft_process(draft, 100));
    PUT(slot, LOG_ORIGIN, UNUSED_ORIGIN, LOG_MUTEX, LOG_ORIGIN_INITIALISED, 1, 0, 0, 0);
    slot->counters[HEAP_ORIGIN] = slot->counters[HEAP_ORIGIN + 1] = draft_counter(1);
    slot->counters[UNUSED_ORIGIN + 1] = draft_counter(7);
    assert_figure(lock_named(LOAD(ARGS(draft_save(draft, "run"))), HEAP_NAME)->instances, 1);
}

Test(totals, scales_samples_to_the_holds_that_nothing_else_explains)
{
    struct draft *draft = draft_new();
    struct draft_slot *slot = draft_main(draft_process(draft, 100));
    slot->counters[GLOBAL_ORIGIN] = draft_counter(1015);
    PUT(slot, LOG_TALLY, draft_tally_key(LOG_TALLY_HOLD, GLOBAL_ORIGIN, 1, 0), 10, 10 * MS, MS);
    PUT(slot, LOG_TALLY, draft_tally_key(LOG_TALLY_REENTRY, GLOBAL_ORIGIN, 0, 0), 5, 0, 0);
    PUT(slot, LOG_TALLY, draft_tally_key(LOG_TALLY_SAMPLED_HOLD, GLOBAL_ORIGIN, 2, 0), 600, 6000,
        10);
    PUT(slot, LOG_TALLY, draft_tally_key(LOG_TALLY_SAMPLED_HOLD, GLOBAL_ORIGIN, 3, 1), 200, 4000,
        20);

    struct lock *lock = lock_named(LOAD(ARGS(draft_save(draft, "run"))), GLOBAL_NAME);
    cr_assert(lock->hold_sampled);
    assert_figure(lock->hold.count, 1010);
    assert_figure(lock->hold.total_ns, 10 * MS + 750 * 10 + 250 * 20);
    assert_figure(lock->hold_sites->len, 3);
}

Test(totals, keeps_dropped_waits_and_short_blocks)
{
    struct draft *draft = draft_new();
    struct draft_process *process = draft_process(draft, 100);
    struct draft_slot *slot = draft_main(process);
    process->fields.dropped_events = 2;
    slot->fields.dropped_events = 4;
    slot->tallies[0] = (struct log_tally){
        draft_tally_key(LOG_TALLY_DROPPED_WAIT, GLOBAL_ORIGIN, 1, 0), 4, 4 * MS, MS};
    slot->tallies[1] =
        (struct log_tally){draft_tally_key(LOG_TALLY_SHORT_BLOCK, CALL_READ, 2, 0), 8, 8 * US, US};

    struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
    assert_figure(profile->dropped_events, 6);
    assert_figure(lock_named(profile, GLOBAL_NAME)->wait.count, 4);
    assert_figure(lock_named(profile, GLOBAL_NAME)->unattributed_ns, 4 * MS);
    const struct block *block = profile->blocks->pdata[0];
    assert_figure(block->call, CALL_READ);
    assert_figure(block->timing.total_ns, 8 * US);
}

static int compare_durations(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

Test(totals, gives_percentiles_within_two_percent)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        uint64_t durations[500];
        size_t count = g_rand_int_range(random, 1, G_N_ELEMENTS(durations));
        struct timing halves[2] = {0};
        for (size_t i = 0; i < count; i++) {
            durations[i] = (uint64_t)g_rand_int(random) << round % 12 >> round % 31;
            timing_add(&halves[i % 2], durations[i]);
        }
        timing_merge(&halves[0], &halves[1]);
        timing_finish(&halves[0]);
        qsort(durations, count, sizeof *durations, compare_durations);
        uint64_t p50 = durations[(count + 1) / 2 - 1], p99 = durations[(count * 99 + 99) / 100 - 1];
        cr_assert_float_eq((double)halves[0].p50_ns, (double)p50, p50 * 0.02);
        cr_assert_float_eq((double)halves[0].p99_ns, (double)p99, p99 * 0.02);
        assert_figure(halves[0].max_ns, durations[count - 1]);
        timing_clear(&halves[0]);
        timing_clear(&halves[1]);
    }
}
