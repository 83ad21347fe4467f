#include "record/burst.h"

#include "host/settings.h"

/* Beyond this period, two clock readings are a small part of a hold's cost. */
enum { HOLDS_BEFORE_COASTING = 3, MAX_COAST = 64, MAX_COAST_PERIOD_NS = 2000 };

void burst_flush(struct thread *thread)
{
    struct log_burst *burst = &thread->slot->burst;
    thread->coast.holds_left = 0;
    if (!burst->count)
        return;
    log_write_timed(&thread->writer, LOG_HOLD, burst->start_ns,
                    LOG_FIELDS(burst->span_ns, burst->lock, burst->origin, burst->flags,
                               burst->acquire_stack, burst->release_stack, burst->count,
                               burst->held_ns));
    STORE(burst->count, 0);
    IN_ORDER();
}

static void plan_coast(struct thread *thread, const struct held *hold, uint64_t release_site)
{
    const struct log_burst *burst = &thread->slot->burst;
    bool may_coast = release_site && !(hold->flags & LOG_HOLD_STACK) &&
                     burst->count >= HOLDS_BEFORE_COASTING &&
                     burst->span_ns < burst->count * MAX_COAST_PERIOD_NS;
    if (!may_coast) {
        thread->coast.holds_left = 0;
        return;
    }
    thread->coast =
        (struct coast){.holds_left = 2 * burst->count < MAX_COAST ? 2 * burst->count : MAX_COAST,
                       .period_ns = burst->span_ns / burst->count,
                       .held_ns = burst->held_ns / burst->count,
                       .acquire_site = hold->site,
                       .release_site = release_site};
}

static void extend(struct log_burst *burst, uint64_t held_ns, uint64_t end_ns)
{
    /* The time just read corrects whatever coasting guessed. */
    uint64_t span_ns = run_elapsed_ns(burst->start_ns, end_ns);
    held_ns += burst->held_ns;
    burst->held_ns = held_ns < span_ns ? held_ns : span_ns;
    burst->span_ns = span_ns;
    burst->count++;
}

void burst_add(struct thread *thread, struct held *hold, uint64_t end_ns, uint32_t waiters,
               uint32_t release_stack, uint64_t release_site)
{
    struct log_burst *burst = &thread->slot->burst;
    uint64_t held_ns = run_elapsed_ns(hold->since_ns, end_ns);
    uint64_t flags = (hold->flags & HELD_LOGGED) | LOG_HOLD_STACK;
    uint32_t acquire_stack = held_stack(thread, hold);
    bool steady = (hold->flags & (HELD_CONTENDED | HELD_PINNED)) == HELD_CONTENDED &&
                  hold->waiters == waiters && waiters & WAITERS_COUNT &&
                  held_ns < settings.min_block_ns;
    if (steady && burst->count && thread->burst_waiters == waiters && burst->lock == hold->lock &&
        burst->flags == flags && burst->acquire_stack == acquire_stack &&
        burst->release_stack == release_stack) {
        extend(burst, held_ns, end_ns);
        plan_coast(thread, hold, release_site);
        return;
    }
    burst_flush(thread);
    *burst = (struct log_burst){hold->since_ns, held_ns,       hold->lock, hold->origin, flags,
                                acquire_stack,  release_stack, 0,          held_ns};
    PUBLISH(burst->count, 1);
    thread->burst_waiters = steady ? waiters : 0;
}

/* If the hold was long, the waiters had time to run into it. */
uint64_t burst_guess_start(const struct thread *thread, const struct held *hold, uint64_t end_ns,
                           uint32_t waiters)
{
    const struct log_burst *burst = &thread->slot->burst;
    const struct coast *coast = &thread->coast;
    uint64_t if_short_ns = end_ns - coast->held_ns;
    uint64_t if_long_ns = burst->start_ns + burst->span_ns + coast->period_ns - coast->held_ns;
    bool was_fought = hold->flags & HELD_FOUGHT || waiters != hold->waiters;
    return was_fought && burst->lock == hold->lock && if_long_ns < if_short_ns ? if_long_ns
                                                                               : if_short_ns;
}
