/* Judges a profile for `check`. docs/ci.md gives the rules. */
#pragma once

#include "analysis/verdict.h"

#define NO_LIMIT UINT64_MAX

struct gate_rules {
    uint64_t max_pins;        /* calls, among the pins that would fail */
    uint64_t max_wait_p99_ns; /* or NO_LIMIT */
    struct profile *baseline; /* or NULL */
    GPtrArray *ignored;       /* struct ignore_entry; or NULL */
};

/* The verdict borrows from both profiles. */
struct verdict *gate_judge(struct profile *profile, const struct gate_rules *rules);
