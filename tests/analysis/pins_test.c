#include <string.h>

#include "analysis/scene.h"

TestSuite(pins, .init = scene_start);

#define MARK(id, polls) ((uint64_t)(id) << 16 | (polls))

static const struct pin *pin(guint index, guint of)
{
    cr_assert_eq(scene->pins->len, of, "%u pins", scene->pins->len);
    return scene->pins->pdata[index];
}

Test(pins, are_blamed_for_the_waits_during_the_block_alone)
{
    holds(0, "a", 0, 100, "locker");
    under(blocks(0, CALL_RECV, 20, 60, "ask"), "a", MARK(1, 0))->peer = "127.0.0.1:3306";
    waits(1, "a", 0, 100);
    waits(2, "a", 50, 100);
    waits(3, "a", 70, 100);
    scene_analyse();
    assert_ms(pin(0, 1)->blamed_ns, 50);
    cr_assert_str_eq(finding(FINDING_PIN)->message,
                     "a was held across recv() from 127.0.0.1:3306, once (40 ms), which made 2 "
                     "threads wait 50 ms. Locked in locker (app.c:1), blocked in ask (app.c:1).");
    cr_assert_str_eq(finding(FINDING_PIN)->id, pin(0, 1)->id);
}

Test(pins, go_to_the_lock_that_hurt_most_else_the_outermost)
{
    holds(0, "b", 0, 10, "locker");
    waits(1, "b", 0, 10);
    under(under(blocks(0, CALL_FSYNC, 0, 10, "hurts"), "a", MARK(1, 0)), "b", MARK(2, 0));
    under(under(blocks(0, CALL_FSYNC, 20, 520, "alone"), "a", MARK(3, 0)), "b", MARK(4, 0));
    scene_analyse();
    cr_assert(pin(0, 2)->lock == lock("b") && !pin(0, 2)->latent);
    cr_assert(pin(1, 2)->lock == lock("a") && pin(1, 2)->latent);
    cr_assert_eq(scene->blocks->len, 0);
}

Test(pins, of_an_unrolled_loop_are_one_row_with_the_slowest_line_and_peer)
{
    under(blocks(0, CALL_SEND, 0, 10, "tell@5;main"), "a", MARK(1, 0))->peer = "one";
    under(blocks(0, CALL_SEND, 10, 40, "tell@6;main"), "a", MARK(1, 0))->peer = "two";
    under(blocks(0, CALL_SEND, 40, 50, "tell@5;main"), "a", MARK(1, 0))->peer = "one";
    scene_analyse();
    cr_assert_eq(pin(0, 1)->timing.count, 3);
    cr_assert_eq(pin(0, 1)->stack->frames[0]->line, 6);
    cr_assert_str_eq(pin(0, 1)->peer, "two");
}

Test(pins, shorter_than_min_pin_are_plain_blocks)
{
    scene->min_pin_ns = MS(20);
    under(blocks(0, CALL_FSYNC, 0, 19, "save"), "a", MARK(1, 0));
    under(blocks(0, CALL_FSYNC, 20, 40, "save"), "a", MARK(2, 0));
    scene_analyse();
    assert_ms(pin(0, 1)->timing.total_ns, 20);
    assert_ms(block_row(CALL_FSYNC, "save")->timing.total_ns, 19);
}

static void run_event_loop(void)
{
    holds(0, "a", 0, 1000, "locker");
    under(blocks(0, CALL_OPEN, 0, 5, "start"), "a", MARK(1, 0));
    for (int i = 1; i < 20; i++)
        under(blocks(0, CALL_EPOLL_WAIT, i * 50, i * 50 + 40, "loop"), "a", MARK(1, i));
}

Test(pins, are_not_made_by_one_hold_around_an_event_loop)
{
    run_event_loop();
    under(under(blocks(0, CALL_FSYNC, 91, 99, "save"), "a", MARK(1, 1)), "b", MARK(2, 0));
    scene_analyse();
    cr_assert(pin(0, 1)->lock == lock("b"));
}

Test(pins, are_made_by_it_once_somebody_waits)
{
    run_event_loop();
    waits(1, "a", 500, 1000);
    scene_analyse();
    cr_assert_eq(pin(0, 2)->timing.count, 19);
}

Test(pins, are_made_by_a_request_that_polls_several_times)
{
    for (int i = 1; i <= 12; i++)
        under(blocks(0, CALL_POLL, i * 5, i * 5 + 4, "fetch"), "a", MARK(1, i));
    scene_analyse();
    cr_assert_eq(pin(0, 1)->timing.count, 12);
}

Test(pins, under_a_file_lock_need_a_waiter)
{
    lock("f")->kind = LOCK_FILE;
    holds(0, "f", 0, 100, "locker");
    waits(1, "f", 50, 100);
    under(blocks(0, CALL_FSYNC, 0, 40, "save"), "f", MARK(1, 0));
    under(blocks(0, CALL_FSYNC, 60, 70, "save"), "f", MARK(1, 0));
    scene_analyse();
    assert_ms(pin(0, 1)->timing.total_ns, 10);
}

Test(pins, under_a_concurrent_lock_are_blame_only)
{
    lock("j")->kind = LOCK_CONCURRENT;
    holds(0, "j", 0, 100, "locker");
    waits(1, "j", 0, 100);
    under(blocks(0, CALL_RECV, 0, 100, "ask"), "j", MARK(1, 0));
    scene_analyse();
    cr_assert_eq(scene->pins->len, 0);
    assert_ms(holder("j", "locker")->blamed_ns, 100);
}

Test(pins, of_a_carrier_are_never_latent)
{
    under(blocks(0, CALL_RECV, 0, 500, "latent"), "a", MARK(1, 0));
    blocks(1, CALL_RECV, 0, 30, "native")->flags = EVENT_CARRIER;
    scene_analyse();
    cr_assert(pin(0, 2)->kind == PIN_CARRIER && !pin(0, 2)->latent && !pin(0, 2)->lock);
}

Test(pins, keep_their_harm_when_a_filter_hides_the_waiters)
{
    holds(0, "a", 0, 100, "locker");
    under(blocks(0, CALL_RECV, 0, 100, "ask"), "a", MARK(1, 0));
    waits(1, "a", 0, 100)->flags = EVENT_HIDDEN;
    scene_analyse();
    assert_ms(pin(0, 1)->blamed_ns, 100);
}

Test(pins, may_be_preemption_if_rare_unless_they_sleep_or_sync)
{
    const enum call calls[] = {CALL_FSYNC, CALL_WRITE};
    for (int i = 0; i < 2; i++) {
        timing_add_many(&profile_block(scene, calls[i], stack("save"))->timing, 999, 999000, 1000);
        under(blocks(0, calls[i], i * 10, i * 10 + 3 - i, "save"), "a", MARK(1, 0));
    }
    scene_analyse();
    cr_assert(!pin(0, 2)->maybe_preempted && pin(1, 2)->maybe_preempted);
    cr_assert_eq(pin(1, 2)->quick_calls, 999);
    cr_assert_eq(scene->findings->len, 1);
}
