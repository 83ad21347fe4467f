/* The rows of a report, merged across threads, processes and runs. They count only what the filters
 * select. After the analysis every list is sorted worst first and every timing is finished. */
#pragma once

#include "profile/thread.h"
#include "profile/timing.h"

/* The first four are enum log_lock_kind. */
enum lock_kind {
    LOCK_MUTEX,
    LOCK_RWLOCK,
    LOCK_SPIN,
    LOCK_FILE,
    LOCK_MONITOR,
    LOCK_CONCURRENT, /* of java.util.concurrent: blocking under one is blame, not a pin */
    LOCK_KIND_COUNT
};

const char *lock_kind_name(enum lock_kind kind);

struct waiter {
    const struct stack *stack;
    enum call call;
    struct timing wait;
};

struct holder {
    const struct stack *stack; /* where it let go, or was last seen */
    const struct stack *acquired_at;
    uint64_t blamed_ns;
    uint64_t caused_ns;
};

/* Who delayed whom. A lock's pairs add up to its holders' `blamed_ns`. */
struct blame_pair {
    const struct waiter *waiter;
    const struct holder *holder;
    uint64_t blamed_ns;
};

/* All holds that began at one stack, contended or not. They add up to the lock's `hold`. */
struct hold_site {
    const struct stack *acquired_at;
    struct timing hold;
};

/* All locks of one origin. */
struct lock {
    const char *id;
    const char *name;
    enum lock_kind kind;
    const struct stack *origin; /* what created or first took it; depth 0 if a symbol names it */
    bool global;
    bool robust;
    bool lifetime_unknown; /* no init call was seen, so one address can be many locks in turn */
    bool stripped;         /* its id rests on an offset, which a rebuild moves */
    bool selected;         /* by --lock */

    uint64_t instances;    /* or FIGURE_UNKNOWN */
    uint64_t acquisitions; /* or FIGURE_UNKNOWN */
    struct timing wait;    /* total_ns = blamed_ns + handoff_ns + unattributed_ns */
    uint64_t blamed_ns;
    uint64_t handoff_ns;
    uint64_t unattributed_ns;
    uint32_t waiting_threads;
    bool maybe_preempted; /* only a want of cores may have made it costly: no finding */
    struct timing hold;
    bool hold_sampled;
    bool hold_unknown; /* `hold` is empty because the source does not reveal it */

    GPtrArray *waiters;    /* struct waiter */
    GPtrArray *holders;    /* struct holder */
    GPtrArray *pairs;      /* struct blame_pair */
    GPtrArray *hold_sites; /* struct hold_site */
};

enum pin_kind { PIN_LOCK, PIN_CARRIER };

/* The blocks in one call, under one lock, by one chain of functions. `peer` and the stacks are
 * those that took most time. */
struct pin {
    const char *id;
    enum pin_kind kind;
    struct lock *lock; /* NULL for a carrier that no monitor pins */
    enum call call;
    const char *peer; /* or NULL */
    const struct stack *stack;
    const struct stack *acquired_at;
    struct timing timing;
    uint64_t blamed_ns; /* others' waits for the lock during these blocks */
    uint32_t waiting_threads;
    uint64_t
        all_carriers_ns;  /* the part of a carrier pin's time in which every carrier was stuck */
    uint64_t quick_calls; /* calls from the same place that were too short to be pins */
    uint64_t unfinished;  /* how many of the blocks never ended */
    bool latent;
    bool maybe_preempted; /* preemption alone could explain it: listed, but it fails no check */
    bool stripped;        /* its id rests on an offset, which a rebuild moves */
    GPtrArray *threads;   /* struct thread: those that blocked */
};

struct waker {
    const struct stack *stack;
    uint64_t total_ns;
};

/* The blocks in one call from one stack that are not pins, short ones included. */
struct block {
    enum call call;
    const struct stack *stack;
    const char *peer; /* that took most time, or NULL */
    struct timing timing;
    bool idle;
    GPtrArray *woken_by; /* struct waker */
};
