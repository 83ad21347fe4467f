#include "hangs/scenes.h"

static void expect_waiter(const char *scenario, size_t living, const char *words, const char *fix)
{
    struct standstill still = standstill_of(SCENARIO("misuses", scenario), living);
    EACH_VIEW (view, still) {
        json_t *finding = only_finding(view->report, "abandoned-lock", "error");
        assert_contains(json_text_at(finding, "message"), words);
        assert_contains(json_text_at(finding, "fix"), fix);
        cr_assert_str_eq(names_in(view, finding, "victims"), "main");
        cr_assert(finding_shows(finding, scenario));
        assert_no_finding(view->report, "deadlock");
    }
}

Test(abandoned_lock, shows_where_the_ended_thread_took_it)
{
    json_t *report = profile_json(SCENARIO("misuses", "abandoned"), NULL);
    json_t *finding = only_finding(report, "abandoned-lock", "error");
    cr_assert(finding_has_lock(finding, "cache_lock"));
    cr_assert(finding_shows(finding, "forget_to_unlock"));
    assert_contains(json_text_at(finding, "message"), "careless");
}

Test(abandoned_lock, explains_its_waiter)
{
    expect_waiter("abandoned_and_wanted", 1, "1 thread waits for it in vain", "every way out");
}

Test(abandoned_lock, explains_a_shared_mutex_whose_process_ended)
{
    expect_waiter("shared_and_abandoned", 1, "forget_to_unlock", "robust");
}

#define HEALTHY(name, scenario)                                                     \
    Test(abandoned_lock, name)                                                      \
    {                                                                               \
        assert_no_error_finding(profile_json(SCENARIO("misuses", scenario), NULL)); \
    }

/* clang-format off */
HEALTHY(is_not_one_held_at_exit, "held_at_exit")
HEALTHY(is_not_a_robust_one, "robust")
HEALTHY(is_not_one_that_a_destructor_releases, "released_by_a_destructor")
HEALTHY(is_not_one_that_another_thread_releases, "released_after_its_thread_ended")
HEALTHY(is_not_one_that_the_last_thread_holds, "last_thread_holds")
/* clang-format on */
