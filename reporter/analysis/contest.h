/* Who holds and who waits for each lock at one moment, while blame.c replays the events. Before it
 * changes any of this, it settles the time since the last change. */
#pragma once

#include "profile/profile.h"

#define NOT_YET UINT64_MAX

/* Loops with `item` as a `type *` over a GQueue. */
#define EACH_LINK(type, item, queue)                      \
    for (GList *item##_link = (queue).head; item##_link;) \
        for (type *item = item##_link->data; item; item = NULL, item##_link = item##_link->next)

/* One lock instance. */
struct contest {
    lock_instance instance;
    GQueue holds;  /* struct open_hold */
    GQueue waits;  /* struct open_wait; hidden ones too */
    GQueue crowds; /* struct crowd */
    GQueue nested; /* struct open_wait: those whose threads hold something */
    uint64_t settled_ns;
    uint64_t covered_ns;    /* the blame for one wait that had been there from the start */
    uint64_t held_until_ns; /* when it last had both a holder and a waiter */
    uint64_t visit;         /* the last search that passed it */
    bool on_path;           /* of the chain being followed, which a deadlock would make endless */
};

/* The shown waiters of one row. They are charged together, so a crowd costs no more than one. */
struct crowd {
    GList link;
    struct lock *lock;
    struct waiter *waiter;
    uint64_t size;
    guint shared_delay; /* 1 + the index of its delay behind the hold that is ending, or 0 */
};

struct open_wait {
    GList link, nested_link;
    struct wait_event *event;
    struct contest *contest;
    struct crowd *crowd; /* NULL if hidden */
    uint64_t covered_before_ns;
    uint64_t first_held_ns; /* from when the lock's holders are known, or NOT_YET */
    /* For delay events: each earlier hold's `covered_ns` when this began. May be NULL. */
    GHashTable *head_starts;
};

struct open_hold {
    GList link, thread_link;
    struct hold_event *event;
    struct contest *contest;
    double density;      /* the part of its time for which it is held: under 1 in a burst */
    uint64_t covered_ns; /* its part of the contest's */
};

struct contestant {
    GQueue holds; /* struct open_hold */
    struct open_wait *wait;
};

struct replay {
    struct profile *profile;
    struct harm *harm;
    struct contest **contests;      /* by instance; NULL where nobody waits */
    struct contestant *contestants; /* by thread */
    uint64_t now_ns;
    uint64_t visit;
};

/* Before its waiters change. */
void contest_settle(struct replay *replay, struct contest *contest);
/* Before its holders change, or what they wait for: also settles the chains that lead to it. */
void contest_settle_chains(struct replay *replay, struct contest *contest);
/* The row that the waiters for `lock` blame for this hold. */
struct holder *contest_holder(const struct replay *replay, struct lock *lock,
                              const struct open_hold *hold);
