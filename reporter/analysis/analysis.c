#include "analysis/analysis.h"

#include "analysis/detectors.h"
#include "analysis/harm.h"
#include "analysis/steps.h"

/* A later one sees the findings of those before it. */
static void (*const detectors[])(struct profile *) = {
    detect_deadlocks,
    detect_forked_locks,
    detect_starved_pools,
    detect_abandoned_locks,
    detect_misuse,
    detect_exhausted_pools,
    detect_lock_orders,
    detect_lock_starvation,
    detect_spinning,
    detect_blind_spots,
    detect_pins,
    detect_stalls,
    /* Last: it leaves out the waiting that other findings explain. */
    detect_contention,
};

static void fill_rows(struct profile *profile)
{
    struct harm *harm = harm_new(profile);
    align_holds(profile);
    count_waits(profile);
    charge_blame(profile, harm);
    mark_idle(profile);
    collect_pins(profile, harm);
    measure_stuck_carriers(profile);
    collect_blocks(profile);
    charge_wakers(profile);
    rank_rows(profile);
    harm_free(harm);
}

void analysis_run(struct profile *profile)
{
    fill_rows(profile);
    for (size_t i = 0; i < G_N_ELEMENTS(detectors); i++)
        detectors[i](profile);
    drop_hidden(profile);
    rank_findings(profile);
}
