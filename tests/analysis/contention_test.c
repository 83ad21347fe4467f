#include <string.h>

#include "analysis/scene.h"
#include "output/text.h"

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

/* Thread 1 waits 30 times for 10 ms, behind holds of a lock that is mostly held for 1 us. */
static void pile_up(int usual_hold_ns, int late_wake_ms)
{
    struct hold_site *site = profile_hold_site(scene, lock("a"), stack("update"));
    for (int i = 0; i < 1000; i++) {
        timing_add(&site->hold, usual_hold_ns);
        timing_add(&lock("a")->hold, usual_hold_ns);
    }
    for (int at = 0; at < 900; at += 30) {
        holds(0, "a", at, at + 10, "update");
        waits(1, "a", at, at + 10 + (at == 0 ? late_wake_ms : 0));
    }
}

Test(contention, is_not_rare_long_holds_while_the_cores_are_overloaded)
{
    pile_up(1000, 5);
    scene_analyse();
    cr_assert_null(finding(FINDING_CONTENTION));
    cr_assert(lock("a")->maybe_preempted);
    assert_ms(lock("a")->wait.total_ns, 305);

    g_autofree char *text = NULL;
    size_t size = 0;
    struct terminal terminal = {.file = open_memstream(&text, &size)};
    text_print_summary(&terminal, scene, TEXT_DEFAULT_TOP);
    fclose(terminal.file);
    cr_assert(strstr(text, "Threads waited 305 ms for a, but the cores were overloaded"), "%s",
              text);
}

Test(contention, is_rare_long_holds_while_there_are_cores_to_spare)
{
    pile_up(1000, 0);
    scene_analyse();
    assert_ms(finding(FINDING_CONTENTION)->harm_ns, 300);
    cr_assert_not(lock("a")->maybe_preempted);
}

Test(contention, is_a_busy_lock_however_loaded_the_cores)
{
    pile_up(100000, 5);
    scene_analyse();
    assert_ms(finding(FINDING_CONTENTION)->harm_ns, 305);
}

Test(contention, is_a_hold_far_longer_than_any_wait_for_a_core)
{
    pile_up(1000, 1);
    holds(2, "a", 900, 1140, "update");
    waits(3, "a", 900, 1140);
    scene_analyse();
    assert_ms(finding(FINDING_CONTENTION)->harm_ns, 541);
}

Test(contention, is_a_hold_too_long_for_preemption)
{
    pile_up(1000, 5);
    holds(2, "a", 900, 1200, "update");
    waits(3, "a", 900, 1200);
    scene_analyse();
    assert_ms(finding(FINDING_CONTENTION)->harm_ns, 605);
}
