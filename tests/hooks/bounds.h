/* The programs time themselves from just inside and from just outside each call. On a quiet machine
 * the two nearly agree; on a busy one the truth still lies between them. */
#pragma once

#include "support/support.h"

/* `measured` has "least_ns" and "most_ns". */
static inline void assert_within_2_percent(long long ns, const json_t *measured, const char *what)
{
    long long least_ns = json_int_at(measured, "least_ns");
    long long most_ns = json_int_at(measured, "most_ns");
    cr_expect(ns >= least_ns / 100 * 98 && ns <= most_ns + most_ns / 50,
              "%s took %lld ns, but the program measured %lld to %lld", what, ns, least_ns,
              most_ns);
}

#define expect_int(json, path, value, what)                                               \
    cr_expect(json_int_at(json, path) == (value), "%s: %s is %lld, not %lld", what, path, \
              json_int_at(json, path), (long long)(value))

#define expect_frame(json, path, function, what)                                                 \
    cr_expect(stack_frame(json_at(json, path), function), "%s: no %s in %s: %s", what, function, \
              path, json_show(json))
