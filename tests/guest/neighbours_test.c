/* The shim beside other guests: allocators, preloaded libraries and sanitizers. */
#include "compare.h"

static void compare_in_both_orders(const char *host, const char *library)
{
    COMPARE("neighbours", host, .preload_first = library);
    COMPARE("neighbours", host, .preload_last = library);
}

Test(neighbours, jemalloc)
{
    compare_in_both_orders("allocates", "libjemalloc.so.2");
}

Test(neighbours, tcmalloc)
{
    compare_in_both_orders("allocates", "libtcmalloc_minimal.so.4");
}

Test(neighbours, an_allocator_that_must_not_be_reentered)
{
    compare_in_both_orders("allocates", test_program("guest/libstrictmalloc.so"));
}

Test(neighbours, a_second_preloaded_library)
{
    compare_in_both_orders("is_counted", test_program("guest/libcounter.so"));
}

/* Older sanitizers crash at random where the kernel uses many bits for address randomisation. */
static struct outcome run_sanitized(const char *const *starter, const char *host)
{
    bool can_fix = RUN(.argv = ARGS("setarch", "-R", "true")).status == 0;
    const char *const *argv = args_join(starter, ARGS("./sanitized", host));
    return RUN(.argv = args_join(can_fix ? ARGS("setarch", "-R") : NULL, argv),
               .env = ARGS("TSAN_OPTIONS=symbolize=0"));
}

static void assert_same_verdict(struct outcome bare, struct outcome profiled)
{
    cr_assert_eq(profiled.status, bare.status, "status %d: %s", profiled.status, profiled.err);
    cr_assert_str_eq(profiled.out, bare.out);
    cr_assert_eq(text_count(profiled.err, "Sanitizer"), text_count(bare.err, "Sanitizer"), "%s",
                 profiled.err);

    json_t *report = report_json(profiled.runs, NULL);
    int proofs = text_count(profiled.out, "proof\n");
    cr_assert_eq(json_int_at(report_lock(report, "proof_lock"), "acquisitions"), proofs);
    cr_assert_eq(sum_rows(report, "pins", "lock", "proof_lock", "count"), proofs);
    cr_assert(stack_frame(json_at(report_pin(report, "proof_lock", NULL), "stack"), "leave_proof"));
}

/* Returns what the sanitizer wrote. */
static const char *compare_sanitized(const char *compiler, const char *sanitizer, const char *host,
                                     int status)
{
    RUN_OK(.argv = ARGS(compiler, text_format("-fsanitize=%s", sanitizer), "-g", "-D_GNU_SOURCE",
                        "-I", source_path("tests"),
                        source_path("tests/guest/programs/neighbours.c"), "-o", "sanitized"));
    struct outcome bare = run_sanitized(NULL, host);
    cr_assert_eq(bare.status, status, "%s", bare.err);
    assert_same_verdict(bare, run_sanitized(ARGS(build_path("lockprof")), host));
    assert_same_verdict(
        bare, run_sanitized(ARGS("env", text_format("LD_PRELOAD=%s", shim_path())), host));
    return bare.err;
}

Test(sanitizers, address_with_gcc)
{
    compare_sanitized("gcc", "address,undefined", "is_sanitized", 0);
}

Test(sanitizers, address_with_clang)
{
    compare_sanitized("clang", "address", "is_sanitized", 0);
}

Test(sanitizers, address_still_finds_the_hosts_fault)
{
    assert_contains(compare_sanitized("gcc", "address", "has_a_heap_overflow", 1),
                    "heap-buffer-overflow");
}

Test(sanitizers, leak_with_gcc)
{
    compare_sanitized("gcc", "leak", "is_sanitized", 0);
}

Test(sanitizers, thread_with_gcc)
{
    compare_sanitized("gcc", "thread", "is_sanitized", 0);
}

Test(sanitizers, thread_with_clang)
{
    compare_sanitized("clang", "thread", "is_sanitized", 0);
}

Test(sanitizers, thread_still_finds_the_hosts_race)
{
    assert_contains(compare_sanitized("gcc", "thread", "has_a_data_race", 66), "data race");
    assert_contains(compare_sanitized("clang", "thread", "has_a_data_race", 66), "data race");
}
