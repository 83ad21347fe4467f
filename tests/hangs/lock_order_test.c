#include "hangs/scenes.h"

static json_t *expect_inversion(const char *program, const char *scenario, size_t threads)
{
    json_t *report = profile_json(ARGS(test_program(program), scenario), NULL);
    json_t *finding = only_finding(report, "lock-order", "warning");
    cr_assert_eq(json_size_at(finding, "threads"), threads);
    cr_assert_eq(json_size_at(finding, "stacks"), 2 * threads);
    assert_no_error_finding(report);
    return finding;
}

Test(lock_order, shows_both_stacks)
{
    json_t *finding = expect_inversion("hangs/lock_orders", "inverted", 2);
    cr_assert(finding_has_lock(finding, "lock_a") && finding_has_lock(finding, "lock_b"));
    cr_assert(finding_shows(finding, "deposit") && finding_shows(finding, "withdraw"));
}

Test(lock_order, is_a_note_where_a_reused_address_could_explain_it)
{
    json_t *report = profile_json(SCENARIO("lock_orders", "one_function_without_init"), NULL);
    const char *message = json_text_at(only_finding(report, "lock-order", "note"), "message");
    assert_contains(message, "took the same two in the opposite order in nest");
    assert_contains(message, "addresses reused");
}

#define INVERTED(name, scenario, threads)                         \
    Test(lock_order, name)                                        \
    {                                                             \
        expect_inversion("hangs/lock_orders", scenario, threads); \
    }
#define HEALTHY(name, scenario)                                                 \
    Test(lock_order, name)                                                      \
    {                                                                           \
        json_t *report = profile_json(SCENARIO("lock_orders", scenario), NULL); \
        assert_no_finding(report, "lock-order");                                \
        assert_no_error_finding(report);                                        \
    }

/* clang-format off */
INVERTED(is_one_finding_for_many_locks_of_one_origin, "inverted_on_the_heap", 2)
INVERTED(goes_through_three_locks, "triangle", 3)
INVERTED(sets_readers_against_a_writer, "readers_against_a_writer", 2)
INVERTED(is_not_excused_by_a_common_read_lock, "under_a_common_read_lock", 2)
INVERTED(needs_no_init_call_in_two_functions_at_one_time, "inverted_without_init", 2)

HEALTHY(is_not_one_order, "consistent")
HEALTHY(is_not_one_thread_alone, "one_thread")
HEALTHY(is_not_under_a_common_lock, "under_a_common_lock")
HEALTHY(is_not_a_trylock, "with_a_trylock")
HEALTHY(is_not_read_against_read, "readers_only")
HEALTHY(is_not_an_address_reused_with_init, "reused_with_init")
HEALTHY(is_not_an_address_reused_without_init, "reused_without_init")
HEALTHY(is_not_an_order_from_before_there_were_threads, "before_the_threads")
/* clang-format on */
