/* The examples show what their READMEs say. */
#include <signal.h>

#include "jdk.h"

#define RUN_EXAMPLE(jdk, ...)                                                              \
    .argv = ARGS(jdk_tool(jdk, "java"), "-Xcheck:jni", "-cp", scratch_dir(), __VA_ARGS__), \
    .profiled = true

static void compile(int jdk, const char *example)
{
    RUN_OK(.argv = ARGS("sh", "-c", "\"$0\" -d . \"$1\"/*.java", jdk_tool(jdk, "javac"),
                        source_path(example)));
}

Test(examples, gateway_pins_its_carriers_until_it_is_fixed)
{
    compile(21, "examples/java_gateway");
    struct outcome broken = RUN_OK(RUN_EXAMPLE(21, "Gateway"));
    assert_jvm_was_silent(broken);
    cr_assert(strstr(broken.out, "100000 requests"));
    json_t *pin = report_pin(report_json(broken.runs, NULL), "Gateway$PriceCache", "read");
    cr_assert_str_eq(json_text_at(pin, "kind"), "carrier");
    cr_assert_gt(json_int_at(pin, "all_carriers_ns"), 0);
    cr_assert_eq(REPORT("check", broken.runs).status, 1);

    struct outcome fixed = RUN_OK(RUN_EXAMPLE(21, "GatewayFixed"));
    assert_jvm_was_silent(fixed);
    struct outcome check = REPORT("check", fixed.runs);
    cr_assert_eq(check.status, 0, "%s", check.out);

    struct outcome later = RUN_OK(RUN_EXAMPLE(25, "Gateway"));
    assert_jvm_was_silent(later);
    cr_assert_null(find_pin(report_json(later.runs, NULL), "Gateway$PriceCache", "read"));
}

Test(examples, pool_starves_until_it_is_fixed)
{
    compile(17, "examples/java_pool");
    struct process *broken = START(RUN_EXAMPLE(17, "StarvedPool"));
    process_wait_for_line(broken, "sent");
    for (size_t victims = 0; victims < 200; process_keep_waiting(broken, "the victims")) {
        json_t *finding =
            report_finding(await_finding(broken, "pool-starvation"), "pool-starvation");
        cr_assert_eq(json_size_at(finding, "threads"), 8);
        victims = json_size_at(finding, "victims");
    }
    assert_jvm_was_silent(process_kill(broken, SIGKILL));

    struct outcome fixed = RUN_OK(RUN_EXAMPLE(17, "StarvedPoolFixed"));
    cr_assert_str_eq(fixed.out, "200 requests sent\nall served\n");
    cr_assert_eq(REPORT("check", fixed.runs).status, 0);
}
