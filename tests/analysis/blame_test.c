#include "analysis/scene.h"

TestSuite(blame, .init = scene_start);

Test(blame, charges_five_waiters_to_the_one_holder)
{
    holds(0, "a", 0, 1000, "holder");
    for (int i = 1; i <= 5; i++)
        waits(i, "a", 0, 1000);
    scene_analyse();
    assert_ms(holder("a", "holder")->blamed_ns, 5000);
    assert_ms(holder("a", "holder")->caused_ns, 5000);
    cr_assert_eq(lock("a")->waiting_threads, 5);
}

Test(blame, divides_a_wait_into_unattributed_blame_and_handoff)
{
    waits(1, "a", 0, 100);
    holds(0, "a", 10, 40, "first");
    holds(2, "a", 45, 85, "second");
    scene_analyse();
    assert_ms(lock("a")->unattributed_ns, 10);
    assert_ms(holder("a", "first")->blamed_ns, 30);
    assert_ms(holder("a", "second")->blamed_ns, 40);
    assert_ms(lock("a")->handoff_ns, 20);
}

Test(blame, counts_as_handoff_a_wait_that_begins_during_one)
{
    holds(0, "a", 0, 10, "first");
    waits(1, "a", 0, 30);
    waits(2, "a", 20, 50);
    holds(1, "a", 30, 50, "second");
    scene_analyse();
    assert_ms(lock("a")->handoff_ns, 20 + 10);
    assert_ms(lock("a")->unattributed_ns, 0);
}

Test(blame, finds_no_handoff_at_the_end_of_a_wait_that_gave_up)
{
    waits(1, "a", 0, 100)->flags = LOG_GAVE_UP;
    holds(0, "a", 0, 40, "holder");
    scene_analyse();
    assert_ms(lock("a")->handoff_ns, 0);
    assert_ms(lock("a")->unattributed_ns, 60);
}

Test(blame, is_shared_equally_by_concurrent_readers)
{
    waits(0, "a", 0, 100);
    holds(1, "a", 0, 100, "slow")->flags |= LOG_HOLD_READ;
    holds(2, "a", 0, 40, "quick")->flags |= LOG_HOLD_READ;
    scene_analyse();
    assert_ms(holder("a", "slow")->blamed_ns, 80);
    assert_ms(holder("a", "quick")->blamed_ns, 20);
}

Test(blame, charges_a_burst_for_the_time_it_held)
{
    waits(0, "a", 0, 100);
    holds(1, "a", 0, 100, "burst")->held_ns = MS(25);
    scene_analyse();
    assert_ms(holder("a", "burst")->blamed_ns, 25);
    assert_ms(lock("a")->handoff_ns, 75);
}

Test(blame, moves_an_untimed_hold_back_to_its_waiter_but_not_over_another_hold)
{
    waits(0, "a", 10, 100);
    holds(1, "a", 30, 30, "first")->flags = 0;
    holds(2, "a", 90, 90, "second")->flags = 0;
    scene_analyse();
    assert_ms(holder("a", "first")->blamed_ns, 20);
    assert_ms(holder("a", "second")->blamed_ns, 60);
}

Test(blame, counts_an_unsure_wait_only_behind_a_hold)
{
    waits(0, "a", 0, 10)->flags = LOG_UNSURE;
    waits(0, "a", 20, 50)->flags = LOG_UNSURE;
    holds(1, "a", 15, 50, "holder");
    scene_analyse();
    cr_assert_eq(lock("a")->wait.count, 1);
    assert_ms(lock("a")->wait.total_ns, 30);
}

Test(blame, moves_caused_time_along_a_chain)
{
    for (int i = 3; i <= 5; i++)
        waits(i, "a", 0, 100);
    holds(0, "a", 0, 100, "middle");
    waits(0, "b", 20, 90);
    holds(1, "b", 0, 80, "next");
    waits(1, "c", 50, 70);
    holds(2, "c", 0, 70, "root");
    scene_analyse();
    assert_ms(holder("a", "middle")->blamed_ns, 300);
    assert_ms(holder("a", "middle")->caused_ns, 3 * 40);
    assert_ms(holder("b", "next")->blamed_ns, 60);
    assert_ms(holder("b", "next")->caused_ns, 4 * 40);
    assert_ms(holder("c", "root")->caused_ns, 5 * 20);
}

Test(blame, counts_nothing_twice_in_a_deadlock)
{
    holds(0, "a", 0, 100, "left");
    holds(1, "b", 0, 100, "right");
    waits(0, "b", 10, 100);
    waits(1, "a", 10, 100);
    scene_analyse();
    assert_ms(holder("a", "left")->caused_ns + holder("b", "right")->caused_ns, 180);
}

Test(blame, names_a_holder_that_the_thread_filter_hides)
{
    holds(0, "a", 0, 100, "holder")->flags |= EVENT_HIDDEN;
    waits(1, "a", 0, 100);
    waits(2, "a", 0, 100)->flags = EVENT_HIDDEN;
    scene_analyse();
    assert_ms(lock("a")->wait.total_ns, 100);
    assert_ms(holder("a", "holder")->blamed_ns, 100);
}

/* Each thread takes a, then perhaps b, so that chains form; one millisecond at a time. Returns the
 * time for which threads waited for a lock that was held. */
static int simulate(GRand *random)
{
    struct {
        int stage, since, held_since[2];
    } threads[8] = {0};
    static const char *const names[] = {"a", "b"};
    int owners[2] = {-1, -1}, blamed = 0;
    for (int now = 0; now <= 900; now++) {
        for (int i = 0; i < 8; i++) {
            int stage = threads[i].stage, which = stage / 2;
            bool last = now == 900;
            if (!last && g_rand_int_range(random, 0, 3) > 0)
                continue;
            if (stage % 2 == 1 && (last || owners[which] < 0)) {
                waits(i, names[which], threads[i].since, now);
                threads[i].stage++;
                if (!last) {
                    owners[which] = i;
                    threads[i].held_since[which] = now;
                }
            } else if (stage == 0 || stage == 2) {
                threads[i].stage = stage == 0 && i % 2 ? 3 : stage + 1;
                threads[i].since = now;
            }
            for (int k = 0; k < 2 && (stage == 4 || last); k++)
                if (owners[k] == i) {
                    holds(i, names[k], threads[i].held_since[k], now, i % 3 ? "one" : "other");
                    owners[k] = -1;
                    threads[i].stage = 0;
                }
        }
        for (int i = 0; i < 8; i++)
            blamed += threads[i].stage % 2 == 1 && owners[threads[i].stage / 2] >= 0;
    }
    return blamed;
}

Test(blame, agrees_with_a_step_by_step_count_on_random_histories)
{
    for (int seed = 0; seed < 50; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        scene_start();
        scene->delay_events = g_array_new(false, false, sizeof(struct delay_event));
        int expected = simulate(random);
        scene_analyse();
        uint64_t locks = 0, holders = 0, caused = 0, pairs = 0, delays = 0;
        EACH_POINTER (const struct lock, row, scene->locks) {
            cr_assert_leq(row->blamed_ns + row->handoff_ns, row->wait.total_ns);
            locks += row->blamed_ns;
            EACH_POINTER (const struct holder, one, row->holders) {
                holders += one->blamed_ns;
                caused += one->caused_ns;
            }
            EACH_POINTER (const struct blame_pair, pair, row->pairs)
                pairs += pair->blamed_ns;
        }
        EACH_VALUE (const struct delay_event, delay, scene->delay_events)
            delays += delay->blamed_ns;
        cr_assert_gt(expected, 1000);
        assert_ms(locks, expected);
        assert_ms(holders, expected);
        assert_ms(caused, expected);
        assert_ms(pairs, expected);
        assert_ms(delays, expected);
    }
}

Test(blame, lists_a_crowd_s_delays_together_and_loses_none)
{
    enum { HOLDS = 40000, WAITERS = 15 };
    scene->delay_events = g_array_new(false, false, sizeof(struct delay_event));
    for (int i = 1; i <= WAITERS; i++)
        waits(i, "a", 0, HOLDS);
    for (int i = 0; i < HOLDS; i++)
        holds(0, "a", i, i + 1, "holder");
    scene_analyse();
    uint64_t blamed_ns = 0, count = 0;
    EACH_VALUE (const struct delay_event, delay, scene->delay_events) {
        blamed_ns += delay->blamed_ns;
        count += delay->count;
    }
    assert_ms(blamed_ns, HOLDS * WAITERS);
    cr_assert_eq(count, HOLDS * WAITERS);
    cr_assert_lt(scene->delay_events->len, HOLDS * WAITERS / 2);
}
