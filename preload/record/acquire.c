#include "record/acquire.h"

#include "record/activity.h"
#include "record/burst.h"
#include "record/event.h"
#include "record/spin.h"
#include "record/tally.h"

static void stamp(struct held *held, uint64_t now_ns, uint32_t waiters)
{
    held->since_ns = now_ns;
    held->waiters = waiters;
    IN_ORDER();
    held->flags |=
        LOG_HOLD_SINCE | LOG_HOLD_EXACT | (waiters & WAITERS_WANTED ? HELD_CONTENDED : 0);
}

int acquire_stamp(struct thread *thread, struct held *held)
{
    uint32_t waiters = LOAD(locks[held->entry].waiters);
    if (!burst_begin_coasting(thread, held, waiters))
        stamp(held, run_now_ns(), waiters);
    return 0;
}

void acquire_begin_known(struct acquire *acquire, struct thread *thread, struct lock lock,
                         enum call call, unsigned flags, struct caller caller)
{
    acquire->thread = lock.origin ? thread : NULL;
    acquire->caller = caller;
    acquire->lock = lock;
    acquire->stack = 0;
    acquire->call = call;
    acquire->flags = flags;
    acquire->waiters = NULL;
    struct held *held = held_find(thread, lock.key);
    acquire->is_reentry = held && held_confirm(thread, held);
    if (UNLIKELY(!lock.origin)) {
        thread->slot->dropped_events++;
    } else if (!acquire->is_reentry) {
        /* Before the lock is taken, so that none of this is inside the host's critical section. */
        if (!counter_may_skip(thread, lock.origin))
            acquire->stack = thread_stack(thread, caller);
        if (thread->held_top > thread->held_floor && !(flags & LOG_HOLD_TRIED) &&
            !order_is_known(thread, lock, flags))
            order_learn(thread, lock, flags, caller);
    }
    thread_leave(thread);
}

void acquire_begin(struct acquire *acquire, struct lock_name name, enum call call, unsigned flags,
                   struct caller caller)
{
    struct thread *thread = thread_enter_for(caller);
    if (LIKELY(thread))
        acquire_begin_known(acquire, thread, locks_identify(thread, name, caller), call, flags,
                            caller);
    else
        acquire->thread = NULL;
}

void acquire_wait(struct acquire *acquire, struct lock wanted, unsigned flags, uint32_t owner_tid)
{
    struct thread *thread = acquire->thread;
    if (!thread || !thread_reenter(thread))
        return;
    acquire->shows_activity = activity_may_begin(thread, acquire->caller);
    /* Joined first: a hold that finds no waiter began before this wait. */
    waiters_join(acquire->waiters = locks_waiters(wanted.key, wanted.entry));
    uint64_t now_ns = run_now_ns();
    if (!acquire->stack)
        acquire->stack = thread_stack(thread, acquire->caller);
    acquire->wait =
        (struct log_activity){.call = acquire->call,
                              .flags = flags | (acquire->flags & LOG_HOLD_READ ? LOG_READ : 0),
                              .stack = acquire->stack,
                              .since_ns = now_ns,
                              .lock = wanted.key,
                              .origin = wanted.origin,
                              .owner_tid = owner_tid};
    if (acquire->shows_activity) {
        activity_show(thread, &acquire->wait, acquire->caller);
        thread->waiting_on = acquire->waiters;
    }
    thread_leave(thread);
}

static void end_wait(struct acquire *acquire, enum acquire_outcome outcome, uint64_t now_ns)
{
    struct thread *thread = acquire->thread;
    if (outcome == ACQUIRE_GAVE_UP) {
        acquire->wait.flags |= LOG_GAVE_UP;
        waiters_give_up(acquire->waiters, acquire->wait.since_ns);
    }
    if (!acquire->shows_activity)
        waiters_leave(acquire->waiters);
    else if (activity_is(thread, acquire->caller))
        activity_drop(thread);
    if (outcome != ACQUIRE_REFUSED)
        event_wait(thread, &acquire->wait, now_ns);
}

static void reenter(struct thread *thread, struct held *held)
{
    held->depth = held->flags & HELD_NESTED ? held->depth + 1 : 1;
    held->flags |= HELD_NESTED;
    counter_add(thread, held->origin);
    tally_add(thread, LOG_TALLY_REENTRY, held->origin, 0, 0, 1);
}

int acquire_again(struct held *held)
{
    struct thread *thread = thread_enter_known();
    if (thread) {
        reenter(thread, held);
        thread_leave(thread);
    }
    return 0;
}

/* `now_ns` is 0 if the clock has not been read. */
static void hold(struct acquire *acquire, uint64_t now_ns)
{
    struct thread *thread = acquire->thread;
    struct lock lock = acquire->lock;
    bool timed = !counter_may_skip(thread, lock.origin);
    uint32_t waiters = LOAD(*locks_waiters(lock.key, lock.entry));
    /* Waiters in another process cannot tell a holder when they began. */
    if (!now_ns && (timed || waiters & WAITERS_WANTED || log_lock_is_shared(lock.key)))
        now_ns = run_now_ns();
    uint32_t weight = timed ? counter_sample(thread, lock.origin, now_ns) : 0;
    if (!timed)
        counter_skip(thread, lock.origin);
    if (!held_make_room(thread))
        return;
    struct held *held = held_push(
        thread, lock, acquire->stack ? acquire->stack : *acquire->caller.return_slot,
        acquire->flags | (acquire->stack ? LOG_HOLD_STACK : 0) | (timed ? HELD_TIMED : 0));
    held->weight = weight;
    /* A sample stands for holds that are spared all of the above, so it leaves that out. */
    if (now_ns)
        stamp(held, weight > 1 && !(waiters & WAITERS_WANTED) ? run_now_ns() : now_ns, waiters);
}

void acquire_end(struct acquire *acquire, enum acquire_outcome outcome)
{
    struct thread *thread = acquire->thread;
    if (!thread || !thread_reenter(thread))
        return;
    uint64_t now_ns = acquire->waiters ? run_now_ns() : 0;
    if (acquire->waiters)
        end_wait(acquire, outcome, now_ns);
    struct held of_dead_owner;
    if (UNLIKELY(outcome == ACQUIRE_INHERITED))
        held_find_elsewhere(thread, acquire->lock.key, true, &of_dead_owner);
    if (outcome == ACQUIRE_TAKEN || outcome == ACQUIRE_INHERITED) {
        struct held *held = acquire->is_reentry ? held_find(thread, acquire->lock.key) : NULL;
        if (held)
            reenter(thread, held);
        else
            hold(acquire, now_ns);
        if (acquire->flags & LOG_HOLD_TRIED)
            spin_end(thread);
    }
    thread_leave(thread);
}
