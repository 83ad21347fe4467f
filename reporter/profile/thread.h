/* Runs, processes and threads, each as it was when the log was read. */
#pragma once

#include <glib.h>

#include "log/format.h"
#include "profile/stack.h"

struct lock;

/* Merged runs lie end to end on the profile's one time line. */
struct run {
    const char *path; /* its folder */
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t start_realtime_ns; /* since the epoch */
    uint32_t lost_processes;    /* found no room in the log */
    bool running;               /* one of its processes still is */
    bool damaged;               /* part of it could not be read; a warning says which */
};

enum process_state { PROCESS_EXITED, PROCESS_RUNNING, PROCESS_KILLED };

/* One program image: a pid that execs is two of these. */
struct process {
    uint32_t index; /* in profile->processes */
    const struct run *run;
    uint32_t pid;
    uint32_t parent_pid;
    const char *command;
    const char *executable;
    enum process_state state;
    bool execed;    /* PROCESS_EXITED by exec */
    bool selected;  /* by --pid */
    uint32_t flags; /* enum log_process_flag */
    uint64_t started_ns;
    /* Its exit or death; now if it runs. Unfinished waits and blocks count up to here. */
    uint64_t ended_ns;
    /* Nobody saw it die: `ended_ns` is its last sign of life, and such times are lower bounds. */
    bool end_is_estimate;
    uint32_t carriers; /* how many a JVM's scheduler runs at once; 0 if it never started them all */
    uint64_t min_block_ns;
    uint64_t dropped_events;
    GPtrArray *threads; /* struct thread, in order of id */
    GPtrArray *modules; /* const char *: the path of each module that its stacks touch */
};

/* Tells one lock from the others of its row. Equal across the processes of a run for a shared or
 * file lock, and for the locks that one address has been over time. 0 is none. */
typedef uint32_t lock_instance;

/* A lock in a thread's hands. */
struct held {
    struct lock *lock;
    const struct stack *acquired_at;
    const struct stack *seen_at; /* where a JVM's thread was seen with it, or NULL */
    uint64_t since_ns;           /* with LOG_HOLD_SINCE in `flags` */
    uint64_t mark;               /* as the record that lists it defines; 0 in a thread's `held` */
    lock_instance instance;
    uint16_t flags; /* enum log_hold_flag: READ, TRIED, SINCE, EXACT */
};

/* The call that a thread is in: a wait if its family is FAMILY_LOCK, else a block. */
struct activity {
    enum call call; /* CALL_NONE while it runs; then the rest is zero */
    uint16_t flags; /* enum log_activity_flag */
    const struct stack *stack;
    uint64_t since_ns;
    uint64_t for_ns;   /* up to its process's `ended_ns` */
    uint64_t object;   /* see enum call_family */
    struct lock *lock; /* that it waits for, or its condition's mutex; or NULL */
    lock_instance instance;
    const char *peer;   /* or NULL */
    uint32_t owner_tid; /* as the lock told it when the wait began, or 0 */
    /* Where the runtime shows it: the `queue` that holds the work this call awaits, else 0; and
     * where that work was submitted, or NULL. */
    uint64_t awaited_queue;
    const struct stack *submitted_at;
    bool shared; /* `lock` is the same in other processes */
    bool idle;   /* set by the analysis: this is how it waits for work */
};

/* A recent use of a condition, semaphore or futex, however short. */
struct recent {
    uint64_t object;
    uint64_t order; /* later is higher, across both of a thread's lists */
    const struct stack *stack;
    enum call call;
};

enum thread_state {
    THREAD_ALIVE, /* it lives, or did until its process ended */
    THREAD_ENDED, /* by itself, at `ended_ns` */
    THREAD_UNSEEN /* created, but made no recorded call: it has only a handle and a creation */
};

struct thread {
    uint32_t index; /* in profile->threads */
    struct process *process;
    uint32_t tid;
    uint64_t handle;  /* its pthread_t; a later thread can have the same */
    const char *name; /* never NULL */
    enum thread_state state;
    bool selected; /* by --thread and --pid */
    bool is_carrier;
    bool is_virtual; /* its `tid` is Java's id, and its life spans only its events */
    uint64_t started_ns;
    uint64_t ended_ns; /* its process's, unless THREAD_ENDED */
    uint64_t queue;    /* of the pool that it works for, where the runtime shows that; else 0 */
    const struct thread *creator;   /* or NULL */
    const struct stack *created_at; /* the creator's stack */

    /* What it holds, or left behind when it ended; outermost first. A mutex that it has let go
     * inside a condition wait is not here. */
    struct held *held;
    uint32_t held_count;
    struct activity activity;
    struct recent *slept_on; /* the latest for each stack, `activity` among them; latest first */
    uint32_t slept_on_count;
    struct recent *woke; /* the latest for each object; latest first */
    uint32_t woke_count;
};

/* "exited", "running" or "killed" */
const char *process_state_name(enum process_state state);
/* How it last woke the sleepers on `object`; CALL_NONE if it has not, or not of late. */
enum call thread_wake_call(const struct thread *thread, uint64_t object);
