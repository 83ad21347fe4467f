/* What happened when. Each kind is a GArray of the profile, sorted by time. Waits, holds and blocks
 * are already cut to --from and --to; the other records are of the whole run. */
#pragma once

#include "profile/thread.h"

struct blame_pair;
struct block;
struct holder;
struct pin;

/* The low byte of a wait's or block's `flags` is enum log_activity_flag; a hold's, log_hold_flag.
 */
enum event_flag {
    EVENT_UNFINISHED = 1 << 8, /* still going on at its process's `ended_ns` */
    /* Outside --thread, --pid or --lock. Detectors see such events; outputs never do. */
    EVENT_HIDDEN = 1 << 9,
    EVENT_REACQUIRE = 1 << 10,   /* a wait for a condition's mutex, after the signal */
    EVENT_CARRIER = LOG_CARRIER, /* a virtual thread kept its carrier, which is `thread` */
    EVENT_NO_PIN = 1 << 12,      /* a block that is no pin, whatever it holds */
};

struct wait_event {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t blamed_ns; /* set by the analysis, as is the next */
    uint64_t handoff_ns;
    struct thread *thread;
    struct lock *lock;
    const struct stack *stack;
    lock_instance instance;
    uint16_t call; /* enum call */
    uint16_t flags;
};

/* A hold that somebody waited behind, or with a pin in it; or a burst of short ones, during which
 * no wait began or ended. */
struct hold_event {
    uint64_t start_ns; /* without LOG_HOLD_EXACT, the analysis moves it back to its first waiter */
    uint64_t duration_ns;
    uint64_t held_ns;   /* less than `duration_ns` in a burst */
    uint64_t blamed_ns; /* set by the analysis */
    struct thread *thread;
    struct lock *lock;
    const struct stack *acquired_at;
    const struct stack *stack; /* where it let go, or was last seen */
    lock_instance instance;
    uint32_t count;
    uint16_t flags;
};

/* The stretch of one wait that one hold is blamed for. Those of a pair add up to its `blamed_ns`.
 */
struct delay_event {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t blamed_ns; /* less than `duration_ns` under a burst, or beside other readers */
    const struct blame_pair *pair;
    const struct lock *lock;
    const struct thread *waiting_thread;
    const struct thread *holding_thread;
    /* Above 1 in a very large profile: the waits of one pair that sat through the whole hold. They
     * take turns at being `waiting_thread`. */
    uint32_t count;
};

/* A block of at least LOCKPROF_MIN_BLOCK, or any unfinished one. */
struct block_event {
    uint64_t start_ns;
    uint64_t duration_ns;
    struct thread *thread;
    const struct stack *stack;
    const char *peer;                /* or NULL */
    uint64_t object;                 /* see enum call_family */
    const struct thread *waker;      /* or NULL */
    const struct stack *waker_stack; /* NULL if nobody was seen to wake it */
    uint64_t woken_ns;               /* when; 0 if unknown */
    struct lock *mutex;              /* a condition's, or NULL */
    const struct held *held;         /* outermost first */
    /* The analysis sets one of these, unless the event is hidden. */
    struct pin *pin;
    struct block *block;
    lock_instance mutex_instance;
    uint16_t held_count;
    uint16_t call; /* enum call */
    uint16_t flags;
    bool idle; /* set by the analysis, hidden or not */
};

/* The thread held all of `held` but the last, and asked for the last with a call that can wait for
 * ever. Each `mark` is that lock's generation. */
struct order_event {
    uint64_t time_ns;
    struct thread *thread;
    const struct held *held;
    uint32_t held_count; /* at least 2 */
};

struct misuse_event {
    uint64_t time_ns;
    struct thread *thread;
    enum log_misuse misuse;
    struct lock *lock;
    lock_instance instance;
    const struct stack *stack;
    const struct thread *other_thread; /* or NULL */
    const struct stack *other_stack;
};

/* Failed tries or yields in a row, with no block between. */
struct spin_event {
    uint64_t start_ns;
    uint64_t duration_ns;
    struct thread *thread;
    struct lock *lock; /* NULL for a plain yield loop */
    lock_instance instance;
    enum call call;
    const struct stack *stack;
    uint64_t attempts;
    bool unfinished; /* the thread's latest: it may be spinning still */
};

/* `pid` was about to run `path`. Execs that failed are left out. */
struct spawn_event {
    uint64_t time_ns;
    struct thread *thread;
    uint32_t pid;
    const char *path;
};

/* A sentence from the shim on what it cannot show. */
struct blind_spot {
    const struct process *process;
    const char *text;
};
