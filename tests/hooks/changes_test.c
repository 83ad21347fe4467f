/* What the shim remembers must not outlive the truth. */
#include "hooks/bounds.h"

#define SOURCE "tests/hooks/programs/changes.c"

enum { SLOW_NS = 20000000 };

static struct outcome play(const char *scene)
{
    return RUN_OK(.argv =
                      ARGS(test_program("hooks/changes"), scene, test_program("hooks/libpair.so")),
                  .profiled = true);
}

static json_t *report_of(const char *scene)
{
    return report_json(play(scene).runs, NULL);
}

Test(changes, blames_no_hold_that_ended_unseen)
{
    json_t *report = report_of("lost_holds");
    cr_expect_eq(json_size_at(report, "pins"), 0, "%s", json_show(json_at(report, "pins")));
    assert_no_error_finding(report);
}

Test(changes, starts_a_new_hold_after_one_that_ended_unseen)
{
    expect_int(report_pin(report_of("taken_again"), "guard", "usleep"), "acquired_at.0.line",
               source_line(SOURCE, "takes it again"), "pin");
}

Test(changes, keeps_true_holds_of_every_kind)
{
    json_t *report = report_of("true_holds");
    expect_int(report_pin(report, "table_lock", "usleep"), "count", 2, "rwlock");
    expect_int(report_pin(report, "other", "usleep"), "count", 1, "inherited mutex");
    cr_expect_eq(json_size_at(report, "pins"), 3);
}

Test(changes, gives_a_cancelled_condition_wait_its_mutex_back)
{
    json_t *finding = report_finding(report_of("cancelled_wait"), "abandoned-lock");
    cr_expect_str_eq(json_text_at(finding, "locks.0"), "guard");
}

Test(changes, lets_a_child_end_an_inherited_read_among_other_readers)
{
    cr_expect_null(find_finding(report_of("inherited_read"), "misuse"));
}

Test(changes, finds_no_wait_among_readers)
{
    json_t *report = report_of("only_readers");
    cr_assert_eq(json_size_at(report, "locks"), 2);
    expect_int(report, "locks.0.wait.count", 0, "readers");
    expect_int(report, "locks.1.wait.count", 0, "readers");
}

Test(changes, tells_the_locks_of_a_reloaded_library_apart)
{
    json_t *report = report_of("reloads");
    expect_int(report_lock(report, "first_lock"), "acquisitions", 200, "first_lock");
    expect_int(report_lock(report, "second_lock"), "acquisitions", 400, "second_lock");
}

Test(changes, records_a_thread_once_there_is_room_again)
{
    json_t *report = report_of("out_of_descriptors");
    long long lost = 80 - json_int_at(report_lock(report, "other"), "acquisitions");
    cr_expect_gt(lost, 0);
    cr_expect_geq(json_int_at(report, "dropped_events"), lost);
    expect_int(report_lock(report, "guard"), "acquisitions", 80 * 10, "afterwards");
}

static void expect_pin_on_listener(const char *scene, const char *call)
{
    struct outcome run = play(scene);
    json_t *pin = report_pin(report_json(run.runs, NULL), "guard", call);
    cr_expect_str_eq(json_text_at(pin, "peer"), run.out);
    cr_expect_geq(json_int_at(pin, "total_ns"), SLOW_NS * 98L / 100);
}

Test(changes, keeps_a_block_whose_descriptor_is_closed_under_it)
{
    expect_pin_on_listener("closed", "recv");
}

Test(changes, keeps_the_peer_when_the_number_is_reused_during_the_call)
{
    expect_pin_on_listener("reused", "recv");
}

Test(changes, learns_the_peer_of_a_socket_that_was_slow_to_connect)
{
    expect_pin_on_listener("slow_to_connect", "poll");
}

Test(changes, keeps_a_wait_through_a_handler_on_a_higher_stack)
{
    json_t *lock = report_lock(report_of("signalled_waiter"), "guard");
    cr_expect_geq(json_int_at(lock, "wait.blamed_ns"), SLOW_NS * 98L / 100, "%s", json_show(lock));
}

Test(changes, counts_a_call_once_when_its_handler_jumps_within_itself)
{
    expect_int(report_pin(report_of("jumping_handler"), "guard", "pause"), "count", 1, "pin");
}

Test(changes, names_the_post_that_the_sleeper_got)
{
    json_t *block = json_find(json_at(report_of("barging"), "blocks"), "call", "sem_wait");
    expect_frame(block, "woken_by.0.stack", "post_for_good", "sem_wait");
}
