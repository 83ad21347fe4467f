/* Awkward but legal hosts: the shim changes nothing for them, and goes on recording. */
#include <signal.h>

#include "compare.h"

HOST_TEST(processes, forks)
HOST_TEST(processes, forks_among_threads)
HOST_TEST(processes, forks_from_a_thread)
HOST_TEST(processes, forks_while_the_loader_is_locked)
HOST_TEST(processes, forks_without_handlers)
HOST_TEST(processes, forks_while_threads_start)
HOST_TEST(processes, vforks)
HOST_TEST(processes, vforks_a_child_that_confines_itself)
HOST_TEST(processes, vforks_and_redirects)
HOST_TEST(processes, spawns)
HOST_TEST(processes, spawns_with_its_own_environment)
HOST_TEST(processes, fails_to_exec)
HOST_TEST(processes, becomes_a_daemon)
HOST_TEST(processes, exits_while_threads_run, .status = 7)
HOST_TEST(processes, leaves_main_by_pthread_exit)
HOST_TEST(processes, unshares)
HOST_TEST(processes, rewrites_its_arguments_and_environment)
HOST_TEST(processes, lists_its_environment)

HOST_TEST(confined, closes_every_descriptor)
HOST_TEST(confined, closes_its_standard_streams)
HOST_TEST(confined, exhausts_its_descriptors)
HOST_TEST(confined, changes_folder)
HOST_TEST(confined, changes_root)
HOST_TEST(confined, drops_root)
HOST_TEST(confined, changes_root_and_drops_it)
HOST_TEST(confined, starts_hundreds_of_threads_and_children_in_a_jail)
HOST_TEST(confined, masks_every_permission)
HOST_TEST(confined, limits_file_size)
HOST_TEST(confined, exhausts_its_address_space)
HOST_TEST(confined, allocates_most_of_its_limit, .limit = "--as=400000000")
HOST_TEST(confined, locks_its_memory)

HOST_TEST(filtered, filters_by_prctl)
HOST_TEST(filtered, filters_every_thread)
HOST_TEST(filtered, filters_then_starts_threads_and_forks)
HOST_TEST(filtered, inherits_a_filter)
HOST_TEST(filtered, only_probes_for_seccomp)
HOST_TEST(filtered, enters_strict_mode)

HOST_TEST(cancelled, calls_with_a_cancellation_pending)
HOST_TEST(cancelled, cancels_a_waiter)

HOST_TEST(signalled, calls_hooks_in_handlers)
HOST_TEST(signalled, blocks_in_a_handler_inside_a_block)
HOST_TEST(signalled, jumps_out_of_calls)
HOST_TEST(signalled, jumps_out_at_any_moment)
HOST_TEST(signalled, jumps_within_a_handler)
HOST_TEST(signalled, handles_signals_on_their_own_stack)
HOST_TEST(signalled, crashes_through_its_own_handler, .status = 128 + SIGSEGV)
HOST_TEST(signalled, forks_in_a_handler)
HOST_TEST(signalled, returns_from_a_handler_in_a_confined_child, .may_lose = true)
HOST_TEST(signalled, keeps_signals_pending)

HOST_TEST(stacks, has_small_stacks)
HOST_TEST(stacks, moves_fibers_between_threads)
HOST_TEST(stacks, moves_a_fiber_that_holds_a_lock)
HOST_TEST(stacks, switches_fibers_inside_a_call)
HOST_TEST(stacks, runs_generated_code)
HOST_TEST(stacks, has_missing_and_wrong_unwind_rules)

HOST_TEST(locks, recovers_robust_mutexes)
HOST_TEST(locks, recovers_from_a_killed_process)
HOST_TEST(locks, relies_on_error_checking, .misuses_locks = true)
HOST_TEST(locks, locks_recursively)
HOST_TEST(locks, contends_for_each_kind)
HOST_TEST(locks, passes_bad_timeouts)
HOST_TEST(locks, unmaps_locks_as_they_are_released)
HOST_TEST(locks, inspects_its_locks)

HOST_TEST(conditions, uses_both_versions)

HOST_TEST(threads, locks_in_key_destructors)
HOST_TEST(threads, uses_up_the_keys)
HOST_TEST(threads, names_a_thread_and_fails_to_start_one)

HOST_TEST(early, locks_before_and_after_main)

HOST_TEST(plugins, unwinds_through_a_cxx_plugin)
HOST_TEST(plugins, reads_dlerror_late)
HOST_TEST(plugins, looks_for_symbols)

HOST_TEST(calls, makes_each_call)
HOST_TEST(calls, makes_each_call_under_a_lock)
HOST_TEST(calls, keeps_a_record_lock)
HOST_TEST(calls_fortified, makes_each_call_under_a_lock)

Test(processes, execs)
{
    json_t *report = COMPARE("processes", "execs");
    cr_assert(json_find(json_at(report, "processes"), "command", "renamed"));
}

Test(processes, has_two_children_with_one_pid)
{
    json_t *report = COMPARE("processes", "has_two_children_with_one_pid");
    cr_assert_eq(json_size_at(report, "processes"), 5);
}

Test(filtered, filters_then_execs)
{
    json_t *report = COMPARE("filtered", "filters_then_execs");
    assert_contains(kept(json_dumps(json_at(report, "findings"), 0)), "ran without the shim");
}

Test(confined, starts_under_a_file_size_limit)
{
    COMPARE("processes", "forks", .limit = "--fsize=1000000");
}

Test(cancelled, cancels_sleeping_calls)
{
    json_t *report = COMPARE("cancelled", "cancels_sleeping_calls");
    for (const char *const *call = ARGS("sem_wait", "sleep", "recv", "poll", "fgets", "open");
         *call; call++)
        cr_assert_eq(json_int_at(report_pin(report, "mutex", *call), "count"), 1, "%s", *call);
}

Test(stacks, has_a_very_deep_stack)
{
    json_t *report = COMPARE("stacks", "has_a_very_deep_stack");
    cr_assert_eq(sum_rows(report, "pins", "stack.100.function", "descend", "count"), 1);
}

Test(stacks, has_frames_of_varying_size)
{
    json_t *report = COMPARE("stacks", "has_frames_of_varying_size");
    json_t *pin = json_find(json_at(report, "pins"), "stack.1.function", "compare_and_prove");
    cr_assert(pin && stack_frame(json_at(pin, "stack"), "has_frames_of_varying_size"), "%s",
              json_show(pin));
}

Test(locks, holds_thousands_of_locks)
{
    json_t *report = COMPARE("locks", "holds_thousands_of_locks");
    cr_assert_eq(sum_rows(report, "locks", "name", "holds_thousands", "acquisitions"), 3 * 5000);
    cr_assert_eq(sum_rows(report, "pins", "call", "usleep", "count"), 3);
}

Test(locks, shares_a_mutex_between_processes)
{
    json_t *report = COMPARE("locks", "shares_a_mutex_between_processes");
    cr_assert_eq(sum_rows(report, "locks", "name", "", "acquisitions"), 2 + 2 * 5000);
    cr_assert_gt(sum_rows(report, "locks", "name", "", "wait.blamed_ns"), 0);
}

Test(threads, has_2000_live_threads)
{
    json_t *report = COMPARE("threads", "has_2000_live_threads", .once = true);
    cr_assert_eq(json_int_at(report_lock(report, "count_lock"), "acquisitions"), 2000);
}

Test(threads, has_100000_short_threads)
{
    json_t *report = COMPARE("threads", "has_100000_short_threads", .once = true);
    cr_assert_eq(json_int_at(report_lock(report, "count_lock"), "acquisitions"), 100000);
}

static void assert_twins_kept_apart(const json_t *report, int loads)
{
    for (const char *const *twin = ARGS("castor", "pollux"); *twin; twin++) {
        const char *lock = text_format("%s_lock", *twin);
        json_t *pin = report_pin(report, lock, "usleep");
        cr_assert_eq(json_int_at(report_lock(report, lock), "acquisitions"), loads);
        cr_assert_eq(json_int_at(pin, "count"), loads);
        cr_assert_str_eq(json_text_at(pin, "stack.0.function"), text_format("%s_sleeps", *twin));
        cr_assert_str_eq(json_text_at(pin, "stack.2.function"), "run_and_unload");
    }
}

Test(plugins, reloads_at_one_address)
{
    assert_twins_kept_apart(COMPARE("plugins", "reloads_at_one_address"), 10);
}

Test(plugins, reloads_in_two_threads)
{
    assert_twins_kept_apart(COMPARE("plugins", "reloads_in_two_threads"), 100);
}

Test(signalled, returns_from_a_handler_in_a_child)
{
    json_t *report = COMPARE("signalled", "returns_from_a_handler_in_a_child");
    cr_assert_eq(sum_rows(report, "locks", "name", "parents_lock", "acquisitions"), 1000);
    assert_contains(json_show(json_at(report, "findings")), "forked in a signal handler");
}
