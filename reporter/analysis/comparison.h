/* Two profiles side by side, for `diff`. docs/ci.md says how a change is judged. */
#pragma once

#include "profile/profile.h"

enum side { SIDE_OLD, SIDE_NEW, SIDE_COUNT };

/* Rows are listed in this order. */
enum change { CHANGE_NEW, CHANGE_WORSE, CHANGE_MIXED, CHANGE_GONE, CHANGE_BETTER, CHANGE_SAME };

/* The waits for a lock, or the blocks of a pin, in one of the runs. */
struct cost {
    bool present;
    struct timing timing;
    uint64_t acquisitions;  /* of the lock; these three can be FIGURE_UNKNOWN */
    uint64_t ns_per_second; /* of the run */
    uint64_t ns_per_acquisition;
};

struct compared {
    enum change change;
    const char *id; /* as in the new run, if it is there */
    const char *title;
    struct cost costs[SIDE_COUNT];
    /* One of these is set; from the new run, if it is there. */
    const struct lock *lock;
    const struct pin *pin;
    const struct finding *finding;
};

struct comparison {
    const char *paths[SIDE_COUNT];
    struct profile *profiles[SIDE_COUNT];
    bool absolute;            /* totals are compared, whatever the runs' lengths */
    double old_scale;         /* brings the old run's times to the new run's length */
    struct compared all_pins; /* sums: only `count` and `total_ns` of their timings are set */
    struct compared all_waits;
    GArray *pins; /* struct compared; the largest change first among equals */
    GArray *locks;
    GArray *findings; /* those that are not pins or notes */
    GPtrArray *notes; /* const char * */
};

/* Fills in all that follows `absolute`, borrowing from the profiles. */
void comparison_run(struct comparison *comparison);
void comparison_clear(struct comparison *comparison);

const char *change_name(enum change change);
