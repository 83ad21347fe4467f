/* Keeps optional work to a share of the process's time, after a first allowance. */
#pragma once

#include "log/run.h"

enum { BUDGET_ALLOWANCE_NS = 2000000000 };

struct budget {
    uint64_t earned_at_ns; /* less the allowance: when all that was spent has been earned */
    uint32_t one_part_in;
};

INLINE bool budget_allows(const struct budget *budget, uint64_t now_ns)
{
    return LOAD(budget->earned_at_ns) <= now_ns + BUDGET_ALLOWANCE_NS;
}

/* For work that began at `start_ns` and has just ended. A race loses a charge, which is harmless.
 */
INLINE void budget_spend(struct budget *budget, uint64_t start_ns)
{
    uint64_t earned_at_ns = LOAD(budget->earned_at_ns);
    uint64_t cost_ns = run_elapsed_ns(start_ns, run_now_ns()) * budget->one_part_in;
    /* Work that was preempted must not use up more than its turn. */
    cost_ns = cost_ns < BUDGET_ALLOWANCE_NS / 4 ? cost_ns : BUDGET_ALLOWANCE_NS / 4;
    STORE(budget->earned_at_ns, (earned_at_ns > start_ns ? earned_at_ns : start_ns) + cost_ns);
}
