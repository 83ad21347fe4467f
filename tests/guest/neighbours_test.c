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

/* Returns what the launcher and the host wrote on standard error. */
static const char *compare_sanitized(const char *compiler, const char *sanitizer, const char *host,
                                     int status)
{
    RUN_OK(.argv = ARGS(compiler, text_format("-fsanitize=%s", sanitizer), "-g", "-D_GNU_SOURCE",
                        "-I", source_path("tests"),
                        source_path("tests/guest/programs/neighbours.c"), "-o", "sanitized"));
    /* Older sanitizers crash at random where the kernel uses many bits for address randomisation.
     */
    const char *const *fixed = RUN(.argv = ARGS("setarch", "-R", "true")).status == 0
                                   ? ARGS("setarch", "-R")
                                   : ARGS("env");
    struct outcome bare = RUN(.argv = args_join(fixed, ARGS("./sanitized", host)));
    cr_assert_eq(bare.status, status, "%s", bare.err);
    struct outcome launched =
        RUN(.argv = args_join(fixed, ARGS(build_path("lockprof"), "./sanitized", host)));
    cr_assert_eq(launched.status, status, "status %d: %s", launched.status, launched.err);
    cr_assert_str_eq(launched.out, bare.out);
    cr_assert_eq(text_count(launched.err, "Sanitizer"), text_count(bare.err, "Sanitizer"), "%s",
                 launched.err);

    /* A sanitizer's own wrappers are the innermost frames. */
    json_t *report = report_json(launched.runs, NULL);
    int proofs = text_count(launched.out, "proof\n");
    cr_assert_eq(json_int_at(report_lock(report, "proof_lock"), "acquisitions"), proofs);
    cr_assert_eq(sum_rows(report, "pins", "lock", "proof_lock", "count"), proofs);
    cr_assert(stack_frame(json_at(report_pin(report, "proof_lock", NULL), "stack"), "leave_proof"));
    return launched.err;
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
