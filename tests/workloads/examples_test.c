/* What the examples' READMEs say of their reports. */
#include "support/support.h"

static json_t *profile_example(const char *name)
{
    return profile_json(ARGS(example_program(name)), NULL);
}

Test(examples, the_gateway_holds_its_ledger_across_recv)
{
    json_t *report = profile_example("gateway/gateway");
    json_t *pin = json_at(report, "pins.0"), *lock = report_lock(report, "ledger_lock");
    cr_assert_eq(pin, report_pin(report, "ledger_lock", "recv"));
    cr_assert_str_eq(json_text_at(report, "findings.0.id"), json_text_at(pin, "id"));
    /* A worker that is preempted after its send can find the answer there, and not block. */
    cr_assert_eq(json_int_at(pin, "count") + json_int_at(pin, "quick_calls"), 200);
    assert_contains(json_text_at(pin, "peer"), "127.0.0.1:");
    const char *source = "examples/gateway/gateway.c";
    assert_contains(json_text_at(report, "findings.0.message"),
                    text_format("Locked in post_entry (gateway.c:%d), blocked in ask_auditor "
                                "(gateway.c:%d).",
                                source_line(source, "pthread_mutex_lock"),
                                source_line(source, "recv(")));
    cr_assert_eq(json_int_at(lock, "acquisitions"), 400);
    cr_assert(stack_frame(json_at(lock, "holders.0.acquired_at"), "post_entry"));
    cr_assert_gt(json_int_at(lock, "wait.total_ns"), json_int_at(report, "duration_ns"));
}

Test(examples, the_fixed_gateway_has_no_pin)
{
    json_t *report = profile_example("gateway/gateway_fixed");
    cr_assert_eq(json_size_at(report, "pins"), 0);
    cr_assert_eq(json_int_at(report_lock(report, "ledger_lock"), "acquisitions"), 400);
    cr_assert_null(find_finding(report, "stall"));
}

Test(examples, the_coarse_lock_is_contended)
{
    json_t *report = profile_example("striped/coarse");
    cr_assert_eq(json_size_at(report, "pins"), 0);
    cr_assert_eq(json_int_at(report_lock(report, "table_lock"), "acquisitions"), 200000);
    /* How much they wait depends on whether the machine has a core for each. */
    cr_assert_gt(json_int_at(report, "locks.0.wait.count"), 0);
    cr_assert(stack_frame(json_at(report, "locks.0.holders.0.stack"), "update_session"));
}

Test(examples, the_stripes_share_one_row)
{
    json_t *report = profile_example("striped/striped");
    cr_assert_eq(json_size_at(report, "locks"), 1);
    assert_contains(json_text_at(report, "locks.0.name"), "create_stripes");
    cr_assert_eq(json_int_at(report, "locks.0.instances"), 1024);
    cr_assert_eq(json_int_at(report, "locks.0.acquisitions"), 200000);
}
