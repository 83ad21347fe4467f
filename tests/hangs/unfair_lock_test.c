#include "hangs/scenes.h"

static json_t *play(const char *scenario)
{
    return profile_json(SCENARIO("unfair_locks", scenario), NULL);
}

Test(lock_starvation, finds_a_writer_kept_out_by_overlapping_readers)
{
    json_t *finding = only_finding(play("starving_writer"), "lock-starvation", "warning");
    cr_assert(finding_has_lock(finding, "table_lock"));
    cr_assert(finding_shows(finding, "update_table") && finding_shows(finding, "read_in_relay"));
    assert_contains(json_text_at(finding, "fix"), "PREFER_WRITER");
}

Test(lock_starvation, is_not_a_long_queue)
{
    json_t *report = play("long_queue");
    cr_assert_geq(json_int_at(report_lock(report, "job_lock"), "wait.max_ns"), 100 * 1000 * 1000);
    assert_no_finding(report, "lock-starvation");
}

Test(spin, finds_a_loop_of_tries)
{
    json_t *finding = only_finding(play("trylock_loop"), "spin", "warning");
    cr_assert(finding_has_lock(finding, "job_lock") && finding_shows(finding, "try_in_a_loop"));
}

Test(spin, finds_a_long_wait_for_a_spin_lock)
{
    json_t *finding = only_finding(play("long_spin_lock"), "spin", "warning");
    cr_assert(finding_has_lock(finding, "counter_lock") && finding_shows(finding, "bump_counter"));
    assert_contains(json_text_at(finding, "fix"), "a mutex");
}

Test(spin, is_not_tries_between_sleeps)
{
    assert_no_finding(play("trylock_with_naps"), "spin");
}

Test(spin, is_not_tries_between_jobs)
{
    assert_no_finding(play("trylock_between_jobs"), "spin");
}

Test(spin, is_not_a_spin_lock_that_is_free)
{
    assert_no_finding(play("free_spin_lock"), "spin");
}
