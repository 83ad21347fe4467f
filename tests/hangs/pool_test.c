#include "hangs/scenes.h"

enum { WORKERS = 4, UPSTREAM = 10 };

static void assert_starved(const struct standstill *still, size_t workers, size_t victims)
{
    EACH_VIEW (view, *still) {
        json_t *finding = only_finding(view->report, "pool-starvation", "error");
        cr_assert_eq(json_size_at(finding, "threads"), workers, "%s", json_show(finding));
        cr_assert_eq(json_size_at(finding, "victims"), victims, "%s", json_show(finding));
        assert_contains(json_text_at(finding, "fix"), "separate pool");
        cr_assert(finding_shows(finding, "submit"));
        assert_no_finding(view->report, "deadlock");
        assert_no_finding(view->report, "pool-exhausted");
    }
}

static void assert_healthy(const struct standstill *still)
{
    EACH_VIEW (view, *still)
        assert_no_error_finding(view->report);
}

/* Each scenario is played by pools on conditions, and by pools on semaphores. */
#define STYLES(name, scenario, living, check)                                                   \
    Test(pool, name##_on_conditions)                                                            \
    {                                                                                           \
        struct standstill still = standstill_of(SCENARIO("pools", scenario), living);           \
        check;                                                                                  \
    }                                                                                           \
    Test(pool, name##_on_semaphores)                                                            \
    {                                                                                           \
        struct standstill still = standstill_of(SCENARIO("semaphore_pools", scenario), living); \
        check;                                                                                  \
    }
#define STARVED(name, scenario, living, victims) \
    STYLES(name, scenario, living, assert_starved(&still, WORKERS, victims))
#define HEALTHY(name, scenario, living) STYLES(name, scenario, living, assert_healthy(&still))

/* clang-format off */
STARVED(starves_when_parents_fill_it, "starved", WORKERS + 1, 0)
STARVED(starves_with_a_like_pool_as_victim, "starved_with_upstream", WORKERS + UPSTREAM + 1, UPSTREAM)
STARVED(starves_after_good_times, "starved_after_good_times", WORKERS + 1, 0)
STARVED(starves_with_workers_that_never_idled, "starved_from_the_start", WORKERS + 1, 0)
STARVED(starves_before_any_worker_has_idled, "starved_before_any_sleep", WORKERS + 1, 0)
STARVED(starves_with_the_task_inside_the_loop, "starved_without_a_task_function", WORKERS + 1, 1)
STARVED(starves_though_tasks_also_feed_a_logger, "starved_beside_a_logger", WORKERS + 2, 0)
STARVED(starves_behind_one_parents_lock, "starved_behind_a_lock", WORKERS + 1, 0)
STARVED(starves_through_another_pool, "starved_through_another_pool", WORKERS + 3, 2)
STYLES(starves_with_a_single_worker, "starved_alone", 2, assert_starved(&still, 1, 0))

HEALTHY(is_healthy_when_idle, "idle", WORKERS + 1)
HEALTHY(is_healthy_with_one_worker_left, "one_worker_left", WORKERS + 2)
HEALTHY(is_healthy_with_one_late_worker_left, "one_late_worker_left", WORKERS + 2)
HEALTHY(is_healthy_waiting_for_another_pool, "children_elsewhere", WORKERS + 3)
HEALTHY(is_healthy_with_a_follow_up_queued, "children_elsewhere_and_a_follow_up", WORKERS + 3)
HEALTHY(is_not_the_callers_of_a_busy_pool, "callers_of_a_busy_pool", WORKERS + 2)
HEALTHY(is_healthy_with_timeouts, "timed_parents", WORKERS + 1)
HEALTHY(is_healthy_passing_a_signal_on, "signal_passed_on", WORKERS + 1)
HEALTHY(is_healthy_when_an_outsider_paces_it, "throttled", WORKERS + 1)
HEALTHY(is_not_threads_that_share_a_semaphore_as_a_lock, "semaphore_as_lock", WORKERS + 1)
/* clang-format on */

Test(pool, of_futures_starves_with_a_like_pool_as_victim)
{
    struct standstill still =
        standstill_of(SCENARIO("future_pools", "starved"), WORKERS + UPSTREAM + 1);
    assert_starved(&still, WORKERS, UPSTREAM);
    json_t *finding = report_finding(still.views[1].report, "pool-starvation");
    assert_contains(json_text_at(finding, "message"), "awaited in parent");
}

Test(pool, of_futures_is_healthy_waiting_for_another_pool)
{
    struct standstill still =
        standstill_of(SCENARIO("future_pools", "children_elsewhere"), WORKERS + UPSTREAM + 3);
    assert_healthy(&still);
}

Test(pool, of_futures_is_healthy_waiting_for_threads_that_its_tasks_started)
{
    struct standstill still = standstill_of(
        SCENARIO("future_pools", "children_on_threads_of_their_own"), 2 * WORKERS + 1);
    assert_healthy(&still);
}

Test(pool, starves_with_one_condition_for_work_and_results)
{
    struct standstill still =
        standstill_of(SCENARIO("future_pools", "starved_on_one_condition"), WORKERS + 1);
    EACH_VIEW (view, still) {
        json_t *finding = only_finding(view->report, "pool-starvation", "error");
        cr_assert_eq(json_size_at(finding, "threads"), WORKERS);
        cr_assert_eq(json_size_at(finding, "victims"), 1);
        assert_contains(json_text_at(finding, "message"), "awaited in ask_desk");
    }
}

Test(pool, with_one_condition_is_healthy_with_a_worker_left)
{
    struct standstill still =
        standstill_of(SCENARIO("future_pools", "one_condition_and_a_worker_left"), WORKERS + 1);
    assert_healthy(&still);
}

Test(pool, starves_in_a_stripped_program)
{
    const char *stripped = scratch_path("stripped");
    RUN_OK(.argv = ARGS("objcopy", "--strip-all", test_program("hangs/pools"), stripped));
    struct standstill still =
        standstill_of(ARGS(stripped, "starved_with_upstream"), WORKERS + UPSTREAM + 1);
    EACH_VIEW (view, still)
        cr_assert_eq(
            json_size_at(only_finding(view->report, "pool-starvation", "error"), "threads"),
            WORKERS);
}

Test(pool, is_exhausted_while_all_workers_block)
{
    json_t *report = profile_json(SCENARIO("pools", "exhausted"), NULL);
    json_t *finding = only_finding(report, "pool-exhausted", "warning");
    cr_assert_eq(json_size_at(finding, "threads"), WORKERS);
    cr_assert_geq(json_int_at(finding, "harm_ns"), WORKERS * 100 * 1000 * 1000LL);
    assert_contains(json_text_at(finding, "message"), "usleep() in call_backend");
    assert_no_error_finding(report);
}

Test(pool, is_exhausted_while_all_workers_wait_for_another_pool)
{
    struct standstill still = standstill_of(SCENARIO("pools", "children_elsewhere"), WORKERS + 3);
    bool found = false;
    json_t *findings = json_at(still.views[0].report, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        json_t *finding = json_array_get(findings, i);
        found |= strcmp(json_text_at(finding, "kind"), "pool-exhausted") == 0 &&
                 finding_shows(finding, "parent_using_another_pool");
    }
    cr_assert(found, "%s", json_show(findings));
}

Test(pool, is_not_exhausted_with_a_worker_to_spare)
{
    assert_no_finding(profile_json(SCENARIO("pools", "nearly_exhausted"), NULL), "pool-exhausted");
}

Test(pool, is_not_threads_that_wait_once_to_start)
{
    assert_no_finding(profile_json(SCENARIO("pools", "starting_gate"), NULL), "pool-exhausted");
}
