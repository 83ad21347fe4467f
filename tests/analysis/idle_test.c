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

TestSuite(teamwork, .init = scene_start);

static void has_woken(int who, const char *sleepers, enum call call)
{
    thread(who)->woke = profile_alloc(scene, sizeof(struct recent));
    *thread(who)->woke = (struct recent){1 + stack(sleepers)->index, 1, stack("wake"), call};
    thread(who)->woke_count = 1;
}

/* Thread 0 has tasks, for each of which it waits for thread 2, a worker of another pool. */
static void delegate(bool worker_sleeps)
{
    for (int at = 0; at < 1000; at += 200) {
        woken_by(blocks(0, CALL_PTHREAD_COND_WAIT, at, at + 20, "next_job;worker"), 1, "submit");
        woken_by(blocks(0, CALL_FUTEX, at + 30, at + 190, "get;job;worker"), 2, "finish");
        woken_by(blocks(2, CALL_SEM_WAIT, at, at + 30, "next_part;helper"), 0, "job");
        if (worker_sleeps)
            blocks(2, CALL_RECV, at + 35, at + 185, "ask;part;helper");
    }
    scene_analyse();
}

Test(teamwork, with_a_worker_that_computes_is_no_stall)
{
    delegate(false);
    cr_assert_not(block_row(CALL_FUTEX, "get;job;worker")->idle);
    cr_assert_null(finding(FINDING_STALL));
}

Test(teamwork, with_a_worker_that_is_long_blocked_is_a_stall)
{
    delegate(true);
    assert_ms(finding(FINDING_STALL)->harm_ns, 800);
}

/* Threads 0 and 1 take turns to wake each other from `wake`. */
static void meet(const char *wake)
{
    for (int turn = 0; turn < 40; turn++)
        woken_by(blocks(turn % 2, CALL_PTHREAD_COND_WAIT, turn * 25, turn * 25 + 24, "meet;work"),
                 !(turn % 2), wake);
    has_woken(0, "meet;work", CALL_PTHREAD_COND_BROADCAST);
    has_woken(1, "meet;work", CALL_PTHREAD_COND_BROADCAST);
    scene_analyse();
}

Test(teamwork, at_a_barrier_is_no_stall)
{
    meet("meet@2;work");
    cr_assert_null(finding(FINDING_STALL));
}

Test(teamwork, at_a_named_barrier_is_no_stall)
{
    for (int turn = 0; turn < 40; turn++)
        woken_by(blocks(turn % 2, CALL_FUTEX, turn * 25, turn * 25 + 24, "std::Barrier::wait;work"),
                 !(turn % 2), "work");
    scene_analyse();
    cr_assert_null(finding(FINDING_STALL));
}

Test(teamwork, along_a_pipeline_of_like_stages_is_idle)
{
    for (int at = 0; at < 1000; at += 100)
        for (int who = 0; who < 4; who++) {
            struct block_event *block =
                blocks(who, CALL_SEM_WAIT, at, at + (who ? 50 : 1), "stage");
            woken_by(block, who ? who - 1 : 9, "stage@2")->object = 100 + who;
        }
    scene_analyse();
    cr_assert(block_row(CALL_SEM_WAIT, "stage")->idle);
    cr_assert_null(finding(FINDING_STALL));
}

Test(teamwork, held_back_by_a_slower_stage_is_no_stall)
{
    for (int at = 0; at < 1000; at += 100)
        for (int who = 0; who < 4; who++) {
            woken_by(blocks(who, CALL_PTHREAD_COND_WAIT, at, at + 5, "get;stage"), 9, "put@2");
            if (who < 3)
                woken_by(blocks(who, CALL_PTHREAD_COND_WAIT, at + 10, at + 90, "put;stage"),
                         who + 1, "get@2")
                    ->object = 100 + who;
        }
    scene_analyse();
    cr_assert_null(finding(FINDING_STALL));
}

Test(teamwork, is_not_a_lock_built_on_a_condition)
{
    meet("give_back;work");
    assert_ms(finding(FINDING_STALL)->harm_ns, 960);
}

static bool is_idle_after_one_sleep(enum call wake)
{
    thread(0)->created_at = stack("start");
    for (int who = 1; who < 4; who++)
        woken_by(blocks(who, CALL_PTHREAD_COND_WAIT, 0, 50, "pop;worker"), 0, "push");
    has_woken(0, "pop;worker", wake);
    scene_analyse();
    return block_row(CALL_PTHREAD_COND_WAIT, "pop;worker")->idle;
}

Test(idle, is_a_queue_on_which_each_worker_slept_once)
{
    cr_assert(is_idle_after_one_sleep(CALL_PTHREAD_COND_SIGNAL));
}

Test(idle, is_not_a_gate_that_opened_for_all)
{
    cr_assert_not(is_idle_after_one_sleep(CALL_PTHREAD_COND_BROADCAST));
}

Test(idle, is_not_a_semaphore_whose_first_holders_never_slept)
{
    for (int who = 1; who < 8; who++) {
        woken_by(blocks(who, CALL_SEM_WAIT, 0, who == 7 ? 900 : who * 20, "query"),
                 who == 7 ? 0 : who - 1, "query@3");
        timing_add(&profile_block(scene, CALL_SEM_WAIT, stack("query"))->timing, 1);
        timing_add(&profile_block(scene, CALL_SEM_WAIT, stack("query"))->timing, 1);
    }
    scene_analyse();
    cr_assert_not(block_row(CALL_SEM_WAIT, "query")->idle);
    assert_ms(finding(FINDING_STALL)->harm_ns, 1320);
}

Test(idle, is_the_lock_around_a_shared_channel)
{
    for (int at = 0; at < 1000; at += 100) {
        woken_by(blocks(at / 100 % 2, CALL_FUTEX, at, at + 95, "std::recv;worker"), 2, "send");
        woken_by(blocks(!(at / 100 % 2), CALL_FUTEX, at, at + 96, "std::Mutex::lock;worker"),
                 at / 100 % 2, "worker");
    }
    scene_analyse();
    cr_assert(block_row(CALL_FUTEX, "std::recv;worker")->idle);
    cr_assert(block_row(CALL_FUTEX, "std::Mutex::lock;worker")->idle);
    cr_assert_null(finding(FINDING_STALL));
}

TestSuite(stall, .init = scene_start);

static const struct finding *stall_on_a_rust_lock(int late_wake_ms, bool holder_sleeps)
{
    for (int who = 1; who < 4; who++)
        woken_by(blocks(who, CALL_FUTEX, 0, 200, "std::Mutex::lock;count"), who - 1, "count@2")
            ->woken_ns = MS(200 - late_wake_ms);
    if (holder_sleeps)
        blocks(0, CALL_USLEEP, 0, 190, "count@3");
    scene_analyse();
    return finding(FINDING_STALL);
}

Test(stall, is_not_a_holder_that_may_have_lost_its_core)
{
    cr_assert_null(stall_on_a_rust_lock(5, false));
}

Test(stall, is_a_holder_that_computes_with_cores_to_spare)
{
    assert_ms(stall_on_a_rust_lock(0, false)->harm_ns, 600);
}

Test(stall, is_a_holder_that_sleeps_however_loaded_the_cores)
{
    assert_ms(stall_on_a_rust_lock(5, true)->harm_ns, 600);
}

Test(stall, calls_a_lambda_by_the_function_around_it)
{
    cr_assert_str_eq(stack_site_text(stack("Pool::run()::{lambda()#1}::operator()() const@7")),
                     "a lambda in Pool::run (app.c:7)");
    cr_assert_str_eq(stack_site_text(stack("main::$_3::operator()() const")),
                     "a lambda in main (app.c:1)");
    cr_assert_str_eq(stack_site_text(stack("app::main::{{closure}}::{{closure}}")),
                     "a closure in app::main (app.c:1)");
}
