#include "jdk.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *jdk_home(int jdk)
{
    const char *named = getenv(text_format("JDK%d_HOME", jdk));
    if (named && *named)
        return named;
    glob_t debian;
    if (glob(text_format("/usr/lib/jvm/java-%d-openjdk-*", jdk), 0, NULL, &debian) == 0 &&
        jdk == 17)
        return debian.gl_pathv[0];
    return build_path(text_format("jdk/%d", jdk));
}

const char *jdk_tool(int jdk, const char *tool)
{
    const char *path = text_format("%s/bin/%s", jdk_home(jdk), tool);
    if (access(path, X_OK) == 0)
        return path;
    cr_assert_null(getenv("REQUIRE_JDKS"), "JDK %d is missing: there is no %s", jdk, path);
    cr_skip_test("JDK %d is missing: run `make test-jdks`", jdk);
    return path;
}

struct command java_command(int jdk, const char *program, const char *method)
{
    const char *argv[] = {jdk_tool(jdk, "java"),
                          "-Xcheck:jni",
                          "-Djdk.virtualThreadScheduler.parallelism=2",
                          "-Djava.util.concurrent.ForkJoinPool.common.parallelism=3",
                          "--enable-native-access=ALL-UNNAMED",
                          text_format("-Dlibrary=%s", test_program("java/libnative.so")),
                          "-cp",
                          test_program("java"),
                          program,
                          method,
                          NULL};
    return (struct command){.argv = memcpy(malloc(sizeof argv), argv, sizeof argv),
                            .profiled = true};
}

void assert_jvm_was_silent(struct outcome outcome)
{
    cr_assert_str_empty(outcome.err, "%s", outcome.err);
    cr_assert(!strcasestr(outcome.out, "warning") && !strstr(outcome.out, "FATAL"), "%s",
              outcome.out);
}

struct outcome java_run(int jdk, const char *program, const char *method)
{
    struct outcome outcome = command_run_ok(java_command(jdk, program, method));
    assert_jvm_was_silent(outcome);
    return outcome;
}

json_t *java_report(int jdk, const char *program, const char *method)
{
    return report_json(java_run(jdk, program, method).runs, NULL);
}

struct process *java_start(int jdk, const char *program, const char *method)
{
    struct process *process = process_start(java_command(jdk, program, method));
    process_wait_for_line(process, "ready");
    return process;
}

json_t *await_finding(struct process *process, const char *kind)
{
    for (;; usleep(200000)) {
        json_t *report = report_json(process->runs, NULL);
        if (find_finding(report, kind))
            return report;
        process_keep_waiting(process, kind);
    }
}

long long blame_on(const json_t *lock, const char *function)
{
    long long blamed_ns = 0;
    for (size_t i = 0; i < json_size_at(lock, "holders"); i++) {
        const json_t *holder = json_array_get(json_at(lock, "holders"), i);
        if (stack_frame(json_at(holder, "stack"), function))
            blamed_ns += json_int_at(holder, "blamed_ns");
    }
    return blamed_ns;
}
