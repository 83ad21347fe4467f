#include "analysis/teamwork.h"

#include <string.h>

#include "analysis/pair_map.h"
#include "analysis/sleep_locks.h"

/* A result that comes sooner was not held up, whatever the worker did for it. */
enum { SLOW_RESULT_NS = 100000000 };
enum { NEAR_BYTES = 256 };

struct member {
    uint64_t asleep_ns;   /* with work to do, in blocks that no thread was seen to end */
    uint64_t awaiting_ns; /* in the others */
    bool computes;        /* for most of its working time */
    bool has_queue;
};

struct teamwork {
    struct member *members; /* by thread index */
    struct pair_map *slept; /* a set: a thread, and an object on which it slept with work to do */
    struct pair_map *locks;
    struct profile *profile;
};

struct teamwork *teamwork_new(struct profile *profile, const uint64_t *busy_ns)
{
    struct teamwork *teamwork = g_new(struct teamwork, 1);
    *teamwork = (struct teamwork){g_new0(struct member, profile->threads->len), pair_map_new(0),
                                  sleep_locks_find(profile), profile};
    EACH_VALUE (const struct block_event, block, profile->block_events) {
        struct member *member = &teamwork->members[block->thread->index];
        if (block->idle)
            member->has_queue |= call_awaits_waker(block->call);
        else
            *(block->waker ? &member->awaiting_ns : &member->asleep_ns) += block->duration_ns;
        if (!block->idle && block->waker)
            pair_map_add(teamwork->slept, block->thread, GSIZE_TO_POINTER(block->object));
    }
    for (guint i = 0; i < profile->threads->len; i++) {
        struct member *member = &teamwork->members[i];
        member->computes = 2 * member->asleep_ns + member->awaiting_ns <= busy_ns[i];
    }
    return teamwork;
}

void teamwork_free(struct teamwork *teamwork)
{
    g_free(teamwork->members);
    pair_map_free(teamwork->slept);
    pair_map_free(teamwork->locks);
    g_free(teamwork);
}

/* Rust's, C++'s and Boost's, with whatever lock they use inside. */
static bool names_barrier(const struct stack *stack)
{
    for (uint32_t i = 0; i <= stack_site_depth(stack) && i < stack->depth; i++) {
        const char *name = stack->frames[i]->short_name;
        if (strstr(name, "Barrier::") || strstr(name, "barrier::"))
            return true;
    }
    return false;
}

/* Without symbols: close together, and called from one place. */
static bool in_one_function(const struct stack *one, const struct stack *other)
{
    const struct frame *a = stack_site(one), *b = stack_site(other);
    if (!a || !b || a->function || b->function)
        return a && b && frames_share_function(a, b);
    uint32_t i = stack_site_depth(one) + 1, j = stack_site_depth(other) + 1;
    return i < one->depth && j < other->depth && one->frames[i] == other->frames[j] &&
           MAX(a->offset, b->offset) - MIN(a->offset, b->offset) < NEAR_BYTES;
}

/* The last to arrive wakes all the others, in the function where they sleep. */
static bool is_barrier(const struct block_event *block)
{
    enum call wake = thread_wake_call(block->waker, block->object);
    return (wake == CALL_PTHREAD_COND_BROADCAST || wake == CALL_CND_BROADCAST) &&
           in_one_function(block->stack, block->waker_stack);
}

/* A worker that always found work waiting has no idle block, but its caller signalled its queue. */
static bool works_for(const struct teamwork *teamwork, const struct block_event *block)
{
    const struct thread *waker = block->waker;
    for (uint32_t i = 0; i < waker->slept_on_count; i++)
        if (waker->slept_on[i].object != block->object &&
            thread_wake_call(block->thread, waker->slept_on[i].object) != CALL_NONE)
            return true;
    return teamwork->members[waker->index].has_queue;
}

bool teamwork_explains(const struct teamwork *teamwork, const struct block_event *block)
{
    if (!block->waker)
        return false;
    bool computes = teamwork->members[block->waker->index].computes;
    if (names_barrier(block->stack))
        return computes;
    if (stack_names_lock(block->stack))
        return false;
    if (is_barrier(block))
        return computes;
    /* Threads that wake each other take turns at something. */
    if (pair_map_find(teamwork->slept, block->waker, GSIZE_TO_POINTER(block->object)) ||
        sleep_locks_include(teamwork->locks, teamwork->profile, block))
        return false;
    return works_for(teamwork, block) && (computes || block->duration_ns < SLOW_RESULT_NS);
}
