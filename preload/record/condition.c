#include "record/condition.h"

#include "record/activity.h"
#include "record/misuse.h"
#include "record/release.h"
#include "record/wake.h"

/* Only a sleeper that has no timeout and has not been woken is surely still bound to its mutex. */
static OUT_OF_LINE void check_other_mutex(struct block *block, uint64_t last_woken_ns)
{
    const struct log_activity *own = &block->activity;
    for (struct thread *other = thread_first(); other; other = other->next) {
        struct log_activity theirs = other->slot->activity;
        if (theirs.call < CALL_COUNT && event_family(theirs.call) == FAMILY_CONDITION &&
            theirs.object == own->object && theirs.lock && theirs.lock != own->lock &&
            !(theirs.flags & LOG_TIMED) && theirs.since_ns > last_woken_ns) {
            struct misuse misuse = {LOG_TWO_MUTEXES,
                                    {.key = own->lock, .origin = own->origin},
                                    other->slot->thread,
                                    theirs.stack};
            misuse_report(block->thread, misuse, block->caller);
            return;
        }
    }
}

void condition_begin(struct block *block, enum call call, uintptr_t condition,
                     struct lock_name mutex, unsigned flags, struct caller caller)
{
    struct thread *thread = block_enter(block, call, condition, flags, caller);
    if (!thread)
        return;
    struct held *held =
        held_find(thread, mutex.traits & LOCK_SHARED ? locks_find(mutex).key : mutex.address);
    if (held) {
        block->activity.lock = held->lock;
        block->activity.origin = held->origin;
    }
    block_show(block);
    /* A recursive mutex that is held twice stays held. */
    if (held && !(held->flags & HELD_NESTED))
        release_suspend(thread, held, block->activity.since_ns, block->activity.stack);
    uint32_t *waiters =
        held && !log_lock_is_shared(held->lock) ? &locks[held->entry].waiters : NULL;
    uint64_t last_woken_ns = wake_start_sleeping(thread, &block->activity, waiters);
    if (UNLIKELY(last_woken_ns != UINT64_MAX) && held)
        check_other_mutex(block, last_woken_ns);
    thread_leave(thread);
}

static OUT_OF_LINE void log_reacquire(struct block *block, uint64_t woken_ns, uint64_t end_ns)
{
    struct log_activity wait = block->activity;
    wait.since_ns = woken_ns;
    wait.flags = 0;
    event_wait(block->thread, &wait, end_ns);
}

void condition_end(struct block *block, bool gave_up)
{
    struct thread *thread = block->thread;
    if (!thread || !thread_reenter(thread))
        return;
    uint64_t now_ns = run_now_ns();
    struct waker waker = {0};
    if (activity_is(thread, block->caller)) {
        activity_hide(thread);
        waker = wake_stop_sleeping(thread, block->activity.since_ns, gave_up);
    }
    struct held *held = block->activity.lock ? held_find(thread, block->activity.lock) : NULL;
    bool waited = held && waker.time_ns &&
                  run_elapsed_ns(waker.time_ns, now_ns) >= settings.min_block_ns &&
                  waiters_were_kept(&locks[held->entry].waiters, waker.time_ns);
    block->activity.flags |= gave_up ? LOG_GAVE_UP : 0;
    event_block(thread, &block->activity, waited ? waker.time_ns : now_ns, &waker);
    if (waited)
        log_reacquire(block, waker.time_ns, now_ns);
    if (held && held->flags & LOG_HOLD_SUSPENDED)
        release_resume(held, now_ns);
    thread_leave(thread);
}
