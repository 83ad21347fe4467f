/* The script that the CI recipes share. */
#include "gate/reports.h"

static struct outcome gate(const char *const *command, const char *setting)
{
    return RUN(.argv = args_join(ARGS(source_path("examples/ci/lockprof-gate")), command),
               .env =
                   ARGS(text_format("PATH=%s:%s", build_path("."), getenv("PATH")),
                        text_format("GITHUB_STEP_SUMMARY=%s", scratch_path("step.md")), setting));
}

static const char *report(const char *name)
{
    return file_read(scratch_path(text_format("lockprof-reports/%s", name)), NULL);
}

Test(recipe, fails_the_gateway_and_then_passes_its_fix)
{
    struct outcome job = gate(ARGS(example_program("gateway/gateway"), "3"), NULL);
    assert_status(job, 1);
    assert_contains(report("junit.xml"), "ledger_lock held across recv() in ask_auditor");
    assert_contains(report("report.html"), "</html>");
    cr_assert_str_eq(file_read(scratch_path("step.md"), NULL), report("summary.md"));

    job = gate(ARGS(example_program("gateway/gateway_fixed"), "3"), NULL);
    assert_status(job, 0);
    assert_contains(report("junit.xml"), "failures=\"0\" errors=\"0\"");
}

Test(recipe, takes_its_own_report_as_the_baseline)
{
    const char *const *command = ARGS(example_program("gateway/gateway"), "3");
    gate(command, NULL);
    scratch_write("lockprof-baseline.json", report("report.json"));
    struct outcome job = gate(command, NULL);
    assert_status(job, 0);
    job = gate(command, "GATE_OPTIONS=--max-wait-p99 1us");
    assert_status(job, 1);
    job = gate(command, "GATE_BASELINE=absent.json");
    assert_status(job, 2);
}

Test(recipe, fails_when_the_command_fails_or_hangs)
{
    struct outcome job = gate(ARGS("sh", "-c", "exit 7"), NULL);
    assert_status(job, 7);
    job = gate(ARGS("sleep", "50"), "GATE_TIMEOUT=200ms");
    assert_status(job, 124);
}

Test(recipe, is_what_each_ci_system_calls)
{
    const char *recipes[] = {"github-actions.yml", "gitlab-ci.yml", "Jenkinsfile"};
    for (size_t index = 0; index < G_N_ELEMENTS(recipes); index++) {
        const char *text =
            file_read(source_path(text_format("examples/ci/%s", recipes[index])), NULL);
        assert_contains(text, "ci/lockprof-gate ");
        assert_contains(text, "lockprof-reports/");
    }
}
