/* The model in memory: load/ fills it, analysis/ completes it, output/ reads it.
 *
 * The profile owns all that it points to. Its strings are interned and valid UTF-8, but are users'
 * text: they can hold any character, so each output escapes them. Times are nanoseconds on one time
 * line. A profile read from saved JSON has processes, rows and findings, but no events. */
#pragma once

#include "profile/call.h"
#include "profile/event.h"
#include "profile/finding.h"
#include "profile/rows.h"

/* NULL or 0 where not given. `from_ns` and `to_ns` count from the start of each run. */
struct filters {
    const char *lock; /* regular expressions, found anywhere in a name */
    const char *thread;
    uint64_t pid;
    uint64_t from_ns;
    uint64_t to_ns;
    uint64_t min_pin_ns;
};

struct profile {
    struct filters filters;
    uint64_t duration_ns; /* of all runs, within --from and --to */
    uint64_t min_pin_ns;  /* in force: --min-pin, else the highest recorded LOCKPROF_MIN_BLOCK */
    uint64_t dropped_events;
    GPtrArray *warnings; /* const char *: damage, binaries that have changed, runs passed over */

    GPtrArray *runs;      /* struct run */
    GPtrArray *processes; /* struct process; unselected ones too */
    GPtrArray *threads;   /* struct thread; unselected ones too */
    GPtrArray *frames;    /* struct frame */
    GPtrArray *stacks;    /* struct stack */
    const struct stack *no_stack;

    GArray *wait_events;          /* struct wait_event */
    GArray *hold_events;          /* struct hold_event */
    GArray *block_events;         /* struct block_event */
    GArray *order_events;         /* struct order_event */
    GArray *misuse_events;        /* struct misuse_event */
    GArray *spin_events;          /* struct spin_event */
    GArray *spawn_events;         /* struct spawn_event */
    GArray *blind_spots;          /* struct blind_spot */
    lock_instance instance_limit; /* every instance is below this */
    /* struct delay_event, in no order. They can far outnumber the waits, so the analysis lists them
     * only if this is not NULL. */
    GArray *delay_events;

    GPtrArray *locks;    /* struct lock; after the analysis, only those selected and used */
    GPtrArray *pins;     /* struct pin */
    GPtrArray *blocks;   /* struct block */
    GPtrArray *findings; /* struct finding */

    struct profile_store *store;
};

typedef struct profile Profile;
struct profile *profile_new(void);
void profile_free(struct profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profile, profile_free)

/* Loops with `item` as a `type *` over a GArray of `type`, or a GPtrArray of pointers to it. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name take none */
#define EACH_VALUE(type, item, array)                \
    for (type *item = (type *)(void *)(array)->data; \
         item && item < (type *)(void *)(array)->data + (array)->len; item++)
#define EACH_POINTER(type, item, array)                                     \
    for (type **item##_at = (type **)(array)->pdata, *item = NULL;          \
         item##_at && item##_at < (type **)(array)->pdata + (array)->len && \
         (item = *item##_at, 1);                                            \
         item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Zeroed memory that lasts as long as the profile. */
void *profile_alloc(struct profile *profile, size_t bytes);
/* The one copy of `text`, with invalid UTF-8 replaced. NULL gives NULL. */
const char *profile_intern(struct profile *profile, const char *text);
const char *profile_printf(struct profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Adds to `warnings`, once. */
void profile_warn(struct profile *profile, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Reads the fields of `frame` up to `inlined`. */
const struct frame *profile_frame(struct profile *profile, const struct frame *frame);
const struct stack *profile_stack(struct profile *profile, const struct frame *const *frames,
                                  uint32_t depth);
/* The stack's functions as one interned string, for ids and for grouping. It has no lines, runtime
 * frames, wrappers or repeats, so it outlasts moved lines and other inlining. */
const char *profile_chain(struct profile *profile, const struct stack *stack);
/* A short hash of the strings, which end with NULL. Pass nothing that differs from run to run. */
const char *profile_id(struct profile *profile, const char *first, ...) G_GNUC_NULL_TERMINATED;

/* Each adds an empty one to its list. */
struct process *profile_add_process(struct profile *profile, const struct run *run);
struct thread *profile_add_thread(struct profile *profile, struct process *process);

/* Each finds the row, or adds an empty one. */
struct lock *profile_lock(struct profile *profile, const char *id, const char *name,
                          enum lock_kind kind);
struct waiter *profile_waiter(struct profile *profile, struct lock *lock,
                              const struct stack *stack);
struct holder *profile_holder(struct profile *profile, struct lock *lock, const struct stack *stack,
                              const struct stack *acquired_at);
struct blame_pair *profile_pair(struct profile *profile, struct lock *lock,
                                const struct waiter *waiter, const struct holder *holder);
struct hold_site *profile_hold_site(struct profile *profile, struct lock *lock,
                                    const struct stack *acquired_at);
struct pin *profile_pin(struct profile *profile, const char *id);
struct block *profile_block(struct profile *profile, enum call call, const struct stack *stack);
struct waker *profile_waker(struct profile *profile, struct block *block,
                            const struct stack *stack);
