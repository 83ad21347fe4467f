/* A thread's private state, and the way into and out of the recorder. Every function of this folder
 * that takes a thread must be called between thread_enter and thread_leave, unless it says not. */
#pragma once

#include "log/run.h"
#include "record/runtime.h"
#include "stack/stack.h"

enum { ORDER_CACHE_BITS = 8, SAMPLE_CLOCKS = 64 };

struct held;
struct wake;

/* What burst.h expects of the thread's next holds. */
struct coast {
    uint64_t holds_left, period_ns, held_ns, acquire_site, release_site;
};

struct thread {
    /* All that an uncontended lock and unlock reads here. Zeros send both down the slow path. */
    struct held *held_top; /* the first free entry */
    struct held *held_floor;
    struct held *held_limit;
    uint64_t *counters;
    uint64_t counter_count;
    uint64_t failed_tries; /* in a row */
    uint64_t tried_lock;
    struct log_slot *slot;

    struct log_writer writer;
    struct log_tally *tallies;
    uint32_t tally_capacity, tally_count, tally_spills;

    uintptr_t entered_sp; /* where it last entered the recorder */
    /* The call that `slot->activity` shows, and what it has to give back if it never returns. */
    const uintptr_t *activity_frame;
    uint32_t *waiting_on;
    struct wake *sleeping_on;

    uint32_t held_moves; /* odd while entries are being moved */
    uint32_t burst_waiters;
    struct coast coast;
    uint64_t last_mark;
    uint64_t recent_order;
    uint64_t spin_start_ns;

    int64_t credit_ns; /* what it may still spend on timing holds */
    uint64_t credited_ns;
    uint64_t random;
    uint32_t sampled_at[SAMPLE_CLOCKS];

    struct thread *next; /* in the list of all, which only grows */
    bool is_ending;
    bool knows_orders;
    uint64_t known_origins[16];
    uint32_t known_orders[1 << ORDER_CACHE_BITS];
    struct stack_taker stacks;
};

/* Never NULL. It points at zeros before the thread's first call and in a forked child, and at
 * `thread_busy`, which is zeros too, while the recorder runs. So a hook that a signal handler or
 * libunwind calls meanwhile passes straight through. */
extern HIDDEN __thread struct thread *thread_self;
extern HIDDEN __thread struct thread *thread_own;
extern HIDDEN struct thread thread_busy;

struct thread *thread_adopt(void);

/* The thread if it is being recorded already, else NULL. */
INLINE struct thread *thread_enter_known(void)
{
    struct thread *thread = thread_self;
    if (UNLIKELY(!thread->slot))
        return NULL;
    thread->entered_sp = arch_sp();
    IN_ORDER();
    thread_self = &thread_busy;
    IN_ORDER();
    return thread;
}

INLINE void thread_leave(struct thread *thread)
{
    IN_ORDER();
    thread_self = thread;
}

/* NULL if this call is not to be recorded. Never call the host between this and thread_leave: the
 * call may not come back, or may come back on another thread. */
INLINE struct thread *thread_enter(void)
{
    struct thread *thread = thread_enter_known();
    return LIKELY(thread) ? thread : thread_adopt();
}

/* The same for a call on a lock, which is not recorded if a runtime's own code made it. */
INLINE struct thread *thread_enter_for(struct caller caller)
{
    return UNLIKELY(runtime_role(caller)) ? NULL : thread_enter();
}

/* After the real call. False in a child that was forked during it. */
INLINE bool thread_reenter(struct thread *thread)
{
    return LIKELY(thread == thread_self) && thread_enter_known();
}

INLINE uint32_t thread_stack(struct thread *thread, struct caller caller)
{
    return stack_take(&thread->stacks, &thread->writer, caller, LOG_MAX_FRAMES);
}

INLINE uint32_t thread_short_stack(struct thread *thread, struct caller caller)
{
    return stack_take(&thread->stacks, &thread->writer, caller, LOG_ORIGIN_FRAMES);
}

/* Leaves after the real call, at a good moment to compress if the thread holds nothing. */
INLINE void thread_finish(struct thread *thread)
{
    if (thread->held_top == thread->held_floor)
        log_flush_if_due(&thread->writer);
    thread_leave(thread);
}

/* What the end of a call writes. After a sleep it has all left the cache, and fetching it at once
 * is quicker than following one pointer after another. These two are called outside the recorder.
 */
struct thread_lines {
    const struct thread *thread;
    const struct log_slot *slot;
    const uint8_t *record;
};

INLINE struct thread_lines thread_lines_of(const struct thread *thread)
{
    return (struct thread_lines){thread, thread->slot, thread->writer.next};
}

INLINE void thread_warm_up(struct thread_lines lines)
{
    __builtin_prefetch(&lines.thread->writer);
    __builtin_prefetch(&lines.thread->entered_sp);
    __builtin_prefetch(&lines.slot->committed);
    __builtin_prefetch(&lines.slot->activity);
    __builtin_prefetch(lines.record);
}

/* The process's threads, ended ones among them; go on by `next`. */
struct thread *thread_first(void);

bool thread_is_dead(const struct thread *thread);

/* Once for each program. */
void thread_watch_endings(void);

/* These three are called outside the recorder. */
void thread_rename(uint64_t handle, const char *name);
/* A jump to the frame at `sp` is about to leave whatever lies below it; with 0, everything. */
void thread_jump(uintptr_t sp);
void thread_stop_recording(void);
