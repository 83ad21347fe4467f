#include <string.h>

#include "analysis/scene.h"

TestSuite(idle, .init = scene_start);

Test(idle, is_the_outermost_recurring_block_and_the_inner_one_stalls)
{
    for (int at = 0; at < 1000; at += 100) {
        woken_by(blocks(0, CALL_PTHREAD_COND_WAIT, at, at + 30, "next_job;worker"), 1, "submit");
        woken_by(blocks(0, CALL_SEM_WAIT, at + 40, at + 90, "result;job;worker"), 2, "finish");
    }
    scene_analyse();
    cr_assert(block_row(CALL_PTHREAD_COND_WAIT, "next_job;worker")->idle);
    const struct block *inner = block_row(CALL_SEM_WAIT, "result;job;worker");
    cr_assert_not(inner->idle);
    assert_ms(((const struct waker *)inner->woken_by->pdata[0])->total_ns, 500);
    assert_ms(finding(FINDING_STALL)->harm_ns, 500);
    cr_assert(strstr(finding(FINDING_STALL)->message, "71% of its working time"));
    cr_assert(strstr(finding(FINDING_STALL)->message, "finish (app.c:1)"));
}

Test(idle, is_the_queue_even_if_the_work_is_a_shallower_call)
{
    for (int at = 0; at < 1000; at += 100) {
        woken_by(blocks(0, CALL_PTHREAD_COND_WAIT, at, at + 60, "take;pop;worker"), 1, "push");
        blocks(0, CALL_RECV, at + 60, at + 70, "worker");
        blocks(0, CALL_USLEEP, at + 70, at + 90, "worker@2");
    }
    scene_analyse();
    cr_assert(block_row(CALL_PTHREAD_COND_WAIT, "take;pop;worker")->idle);
    cr_assert_not(block_row(CALL_USLEEP, "worker@2")->idle);
    cr_assert_null(finding(FINDING_STALL));
}

Test(idle, is_not_taken_from_the_loop_by_an_earlier_start_gate)
{
    blocks(0, CALL_PTHREAD_COND_WAIT, 0, 10, "worker");
    blocks(0, CALL_PTHREAD_COND_WAIT, 10, 20, "worker");
    for (int at = 100; at < 1000; at += 100)
        woken_by(blocks(0, CALL_SEM_WAIT, at, at + 90, "pop;loop;run;worker"), 1, "push");
    scene_analyse();
    cr_assert(block_row(CALL_SEM_WAIT, "pop;loop;run;worker")->idle);
}

Test(idle, is_never_a_single_call_or_file_work)
{
    woken_by(blocks(0, CALL_SEM_WAIT, 0, 900, "main"), 1, "done");
    for (int at = 0; at < 1000; at += 100)
        blocks(1, CALL_READ, at, at + 90, "scan")->peer = "/data";
    scene_analyse();
    cr_assert_not(block_row(CALL_SEM_WAIT, "main")->idle);
    cr_assert_not(block_row(CALL_READ, "scan")->idle);
    cr_assert_null(finding(FINDING_STALL));
}

Test(idle, is_not_a_semaphore_that_its_sleepers_pass_around_as_a_lock)
{
    for (int turn = 1; turn < 49; turn++) {
        int who = turn % 2;
        woken_by(blocks(who, CALL_SEM_WAIT, turn * 20 - 20, turn * 20, "work"), !who, "work@3");
        blocks(who, CALL_USLEEP, turn * 20, turn * 20 + 20, "work@2");
    }
    scene_analyse();
    cr_assert_not(block_row(CALL_SEM_WAIT, "work")->idle);
    cr_assert_not(block_row(CALL_USLEEP, "work@2")->idle);
    cr_assert_not_null(finding(FINDING_STALL));
}

Test(idle, is_a_pool_whose_workers_wake_each_other_but_mostly_all_sleep)
{
    for (int at = 0; at < 1000; at += 100)
        for (int who = 0; who < 4; who++)
            woken_by(blocks(who, CALL_FUTEX, at, at + 95, "park;worker"), (who + 1) % 4, "unpark");
    scene_analyse();
    cr_assert(block_row(CALL_FUTEX, "park;worker")->idle);
    cr_assert_null(finding(FINDING_STALL));
}

TestSuite(wakers, .init = scene_start);

static uint64_t woken_ns(const struct block *row, const char *where)
{
    return profile_waker(scene, (struct block *)row, stack(where))->total_ns;
}

Test(wakers, that_only_pass_a_lock_on_are_charged_for_their_own_turn)
{
    woken_by(blocks(1, CALL_FUTEX, 0, 200, "read"), 0, "slow_update");
    woken_by(blocks(2, CALL_FUTEX, 10, 201, "read"), 1, "read@2");
    woken_by(blocks(3, CALL_FUTEX, 20, 202, "read"), 2, "read@2");
    scene_analyse();
    assert_ms(woken_ns(block_row(CALL_FUTEX, "read"), "slow_update"), 200 + 190 + 180);
    assert_ms(woken_ns(block_row(CALL_FUTEX, "read"), "read@2"), 1 + 2);
}

Test(wakers, that_never_sleep_there_are_charged_for_whole_blocks)
{
    woken_by(blocks(1, CALL_SEM_WAIT, 0, 50, "take"), 0, "early");
    woken_by(blocks(2, CALL_SEM_WAIT, 0, 100, "take"), 0, "late");
    scene_analyse();
    assert_ms(woken_ns(block_row(CALL_SEM_WAIT, "take"), "early"), 50);
    assert_ms(woken_ns(block_row(CALL_SEM_WAIT, "take"), "late"), 100);
}

TestSuite(contention, .init = scene_start);

Test(contention, names_the_main_holder_of_a_costly_lock_only)
{
    holds(0, "a", 0, 100, "update;one");
    holds(0, "a", 100, 200, "update;two");
    holds(2, "a", 200, 350, "other");
    waits(1, "a", 0, 400);
    holds(0, "b", 500, 550, "brief");
    waits(1, "b", 500, 550);
    scene_analyse();
    cr_assert_eq(scene->findings->len, 1);
    cr_assert_str_eq(finding(FINDING_CONTENTION)->message,
                     "a made 1 thread wait 400 ms, which is 40% of its working time (1 wait, p99 "
                     "400 ms). Its main holder is update (app.c:1), with 50% of that.");
}

Test(contention, ranks_after_the_pin_that_explains_it)
{
    holds(0, "a", 0, 500, "locker");
    under(blocks(0, CALL_RECV, 10, 490, "ask"), "a", 0);
    waits(1, "a", 0, 500);
    scene_analyse();
    cr_assert(scene->findings->pdata[0] == finding(FINDING_PIN));
    assert_ms(finding(FINDING_CONTENTION)->harm_ns, 20);
}
