/* The steps of analysis_run, in its order. For this folder only. */
#pragma once

#include "profile/profile.h"

#define END_NS(event) ((event)->start_ns + (event)->duration_ns)
/* For sorting: negative if `a` is the smaller. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Removes the elements of a GArray of `type` for which `condition`, about `item`, is true. */
#define REMOVE_VALUES(type, item, array, condition)         \
    do {                                                    \
        guint kept = 0;                                     \
        EACH_VALUE (type, item, array)                      \
            if (!(condition))                               \
                g_array_index(array, type, kept++) = *item; \
        g_array_set_size(array, kept);                      \
    } while (0)

/* The same for a GPtrArray that does not own its elements. */
#define REMOVE_POINTERS(type, item, array, condition) \
    do {                                              \
        gint kept = 0;                                \
        EACH_POINTER (type, item, array)              \
            if (!(condition))                         \
                (array)->pdata[kept++] = item;        \
        g_ptr_array_set_size(array, kept);            \
    } while (0)

struct harm;

/* Moves holds whose start is not known back to their first waiter, and drops the slow calls that
 * turn out to be no waits. */
void align_holds(struct profile *profile);
void count_waits(struct profile *profile);
/* Fills the holders and pairs of each lock, and `harm`. */
void charge_blame(struct profile *profile, struct harm *harm);
void mark_idle(struct profile *profile);
/* Sets `pin` in each block event that is one. */
void collect_pins(struct profile *profile, const struct harm *harm);
/* Puts the other block events in their rows. */
void collect_blocks(struct profile *profile);
void charge_wakers(struct profile *profile);
/* What ranks a pin: the time that others waited, or that a carrier was lost. */
uint64_t pin_harm_ns(const struct pin *pin);
void rank_rows(struct profile *profile);
void drop_hidden(struct profile *profile);
/* Keeps one finding for each id, worst first. */
void rank_findings(struct profile *profile);

/* Sets each carrier pin's `all_carriers_ns`. */
void measure_stuck_carriers(struct profile *profile);
