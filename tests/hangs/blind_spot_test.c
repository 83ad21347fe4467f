#include "hangs/scenes.h"

static const char *const ways[] = {"spawn", "fork", "exec"};

Test(blind_spot, names_a_static_program_however_it_was_started)
{
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        json_t *report = profile_json(
            SCENARIO("spawner", ways[i], "keep", test_program("hangs/static_sleeper")), NULL);
        assert_contains(json_text_at(only_finding(report, "blind-spot", "note"), "message"),
                        "static_sleeper");
    }
}

Test(blind_spot, names_a_child_whose_environment_was_cleared)
{
    json_t *report = profile_json(SCENARIO("spawner", "fork", "clear", "/bin/true"), NULL);
    json_t *finding = only_finding(report, "blind-spot", "note");
    assert_contains(json_text_at(finding, "message"), "/bin/true");
    assert_contains(json_text_at(finding, "fix"), "LD_PRELOAD");
}

Test(blind_spot, is_not_a_child_that_recorded)
{
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        assert_no_finding(profile_json(SCENARIO("spawner", ways[i], "keep", "/bin/true"), NULL),
                          "blind-spot");
}

Test(blind_spot, is_not_an_exec_that_failed)
{
    assert_no_finding(profile_json(SCENARIO("spawner", "fork", "keep", scratch_path("none")), NULL),
                      "blind-spot");
}

Test(blind_spot, is_not_our_own_reporter)
{
    assert_no_finding(
        profile_json(SCENARIO("spawner", "spawn", "keep", build_path("lockprof-report"), "--help"),
                     NULL),
        "blind-spot");
}

Test(blind_spot, names_a_runtime_with_its_own_locks)
{
    json_t *report = profile_json(ARGS(test_program("hangs/openmp")), NULL);
    assert_contains(json_text_at(only_finding(report, "blind-spot", "note"), "message"), "OpenMP");
}
