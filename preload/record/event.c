#include "record/event.h"

#include "record/counter.h"
#include "record/held.h"
#include "record/tally.h"

/* A lock that looked free and was had this soon was free. */
enum { SURELY_FREE_NS = 5000 };

void event_wait(struct thread *thread, const struct log_activity *wait, uint64_t end_ns)
{
    uint64_t duration_ns = run_elapsed_ns(wait->since_ns, end_ns);
    bool unsure = wait->flags & LOG_UNSURE;
    if (unsure && duration_ns < SURELY_FREE_NS)
        return;
    if (!log_write_timed(&thread->writer, LOG_WAIT, wait->since_ns,
                         LOG_FIELDS(duration_ns, wait->lock, wait->origin, wait->call, wait->flags,
                                    wait->stack)) &&
        !unsure)
        tally_add(thread, LOG_TALLY_DROPPED_WAIT, wait->origin, wait->stack, duration_ns, 1);
}

/* So that each release is logged, and the lock's next holds have whole stacks. */
static void pin(struct thread *thread, const struct held_list *list, uint64_t start_ns)
{
    for (size_t i = 0; i < list->count; i++) {
        struct held *held = list->held[i];
        if (!(held->flags & LOG_HOLD_SINCE))
            held->since_ns = start_ns;
        IN_ORDER();
        held->flags |= LOG_HOLD_SINCE | HELD_PINNED;
        counter_watch(thread, held->origin);
    }
}

HOT OUT_OF_LINE void event_block_under(struct thread *thread, const struct log_activity *block,
                                       uint64_t end_ns, const struct waker *waker,
                                       struct held *others, size_t other_count)
{
    uint64_t duration_ns = run_elapsed_ns(block->since_ns, end_ns);
    struct held_list list;
    list.count = 0;
    if (thread->held_top > thread->held_floor)
        list = held_list(thread);
    if (duration_ns >= settings.min_block_ns)
        pin(thread, &list, block->since_ns);
    for (size_t i = 0; i < other_count && list.count < LOG_MAX_LISTED_HOLDS; i++)
        list.held[list.count++] = &others[i];
    uint8_t *at = log_begin(&thread->writer, LOG_BLOCK);
    if (!at)
        return;
    at = log_put_all(log_put_time(&thread->writer, at, block->since_ns),
                     LOG_FIELDS(duration_ns, block->call, block->flags, block->stack, block->object,
                                block->peer, waker->thread, waker->stack,
                                run_elapsed_ns(block->since_ns, waker->time_ns), block->lock,
                                block->origin));
    log_commit(&thread->writer, held_put_list(at, &list, true));
}

HOT void event_block(struct thread *thread, const struct log_activity *block, uint64_t end_ns,
                     const struct waker *waker)
{
    uint64_t duration_ns = run_elapsed_ns(block->since_ns, end_ns);
    if (event_is_long(duration_ns))
        event_block_under(thread, block, end_ns, waker, NULL, 0);
    else
        tally_add(thread, LOG_TALLY_SHORT_BLOCK, block->call, block->stack, duration_ns, 1);
}
