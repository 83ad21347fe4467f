#include "hangs/scenes.h"

static json_t *expect_misuse(const char *scenario, const char *severity, const char *words)
{
    json_t *finding =
        only_finding(profile_json(SCENARIO("misuses", scenario), NULL), "misuse", severity);
    assert_contains(json_text_at(finding, "message"), words);
    return finding;
}

Test(misuse, is_one_finding_for_repeated_unlocks_of_a_free_lock)
{
    json_t *finding = expect_misuse("unlock_twice", "error", "not locked");
    cr_assert(finding_has_lock(finding, "cache_lock") && finding_shows(finding, "unlock_twice"));
}

Test(misuse, only_warns_of_an_unlock_by_another_thread)
{
    json_t *finding = expect_misuse("unlock_by_another", "warning", "another thread had taken it");
    cr_assert(finding_shows(finding, "let_go") && finding_shows(finding, "unlock_by_another"));
}

Test(misuse, finds_a_destroy_while_held)
{
    cr_assert(finding_shows(expect_misuse("destroy_while_held", "error", "destroyed cache_lock"),
                            "destroy_while_held"));
}

Test(misuse, finds_a_condition_with_two_mutexes_at_once)
{
    cr_assert_eq(
        json_size_at(expect_misuse("two_mutexes_at_once", "error", "different mutex"), "threads"),
        2);
}

Test(misuse, is_not_a_condition_with_two_mutexes_in_turn)
{
    assert_no_finding(profile_json(SCENARIO("misuses", "two_mutexes_in_turn"), NULL), "misuse");
}

Test(misuse, is_not_an_unlock_on_both_sides_of_a_fork)
{
    assert_no_finding(profile_json(SCENARIO("misuses", "released_on_both_sides_of_a_fork"), NULL),
                      "misuse");
}
