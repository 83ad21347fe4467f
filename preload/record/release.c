#include "record/release.h"

#include "host/settings.h"
#include "record/activity.h"
#include "record/burst.h"
#include "record/misuse.h"
#include "record/tally.h"

/* One sample that was preempted must not be scaled up to more than the run. */
enum { MAX_SCALED_NS = 50 * 1000 * 1000 };

static void tally_hold(struct thread *thread, struct held *hold, uint64_t end_ns)
{
    uint64_t held_ns = run_elapsed_ns(hold->since_ns, end_ns) +
                       (hold->flags & HELD_RESUMED ? hold->earlier_ns : 0);
    if (UNLIKELY(settings.trace) &&
        log_write_timed(&thread->writer, LOG_TRACED_HOLD, end_ns - held_ns,
                        LOG_FIELDS(held_ns, hold->lock, hold->origin, hold->flags & HELD_LOGGED,
                                   held_stack(thread, hold))))
        return;
    /* Pinned holds, and long ones that were wanted from the start, are all measured anyway. Samples
     * stand for the rest. */
    bool counted = hold->flags & HELD_PINNED ||
                   (hold->flags & HELD_CONTENDED && held_ns >= settings.min_block_ns);
    if (!counted && !(hold->flags & HELD_TIMED))
        return;
    bool exact = counted || hold->weight == 1;
    uint64_t weight = exact ? 1 : hold->weight;
    if (weight * held_ns > MAX_SCALED_NS && !exact)
        weight = MAX_SCALED_NS / held_ns + 1;
    tally_add(thread, exact ? LOG_TALLY_HOLD : LOG_TALLY_SAMPLED_HOLD, hold->origin,
              held_stack(thread, hold), held_ns, weight);
}

/* The part that has to happen while the lock is still held. `now_ns` is 0 if it is yet to be read.
 * Returns whether there is anything to record. */
static bool measure(struct thread *thread, struct release *release, uint64_t now_ns)
{
    struct held *hold = &release->hold;
    uint32_t *word = locks_waiters(hold->lock, hold->entry);
    uint32_t waiters = release->waiters = LOAD(*word);
    if (!(waiters & WAITERS_WANTED) &&
        !(hold->flags & (HELD_TIMED | HELD_PINNED | HELD_CONTENDED | HELD_COASTING)))
        return false;
    release->end_ns = now_ns ? now_ns : run_now_ns();
    if (UNLIKELY((hold->flags & (HELD_COASTING | LOG_HOLD_SINCE)) == HELD_COASTING)) {
        hold->since_ns = burst_guess_start(thread, hold, release->end_ns, waiters);
        hold->flags |= LOG_HOLD_SINCE | LOG_HOLD_EXACT | HELD_CONTENDED;
    }
    bool has_since = hold->flags & LOG_HOLD_SINCE;
    release->is_event = waiters & (WAITERS_COUNT | WAITERS_GAVE_UP) || hold->flags & HELD_PINNED;
    if (waiters & WAITERS_WOKEN)
        release->is_event |=
            waiters_kept_woken(word, has_since ? hold->since_ns : 0, release->end_ns);
    if (!has_since)
        hold->since_ns = release->end_ns;
    if (UNLIKELY(waiters & WAITERS_GAVE_UP)) {
        uint64_t wanted_ns = waiters_collect_given_up(word);
        if (!(hold->flags & LOG_HOLD_EXACT) && wanted_ns < hold->since_ns)
            hold->since_ns = wanted_ns;
    }
    return true;
}

static OUT_OF_LINE bool take_from_another(struct release *release, struct thread *thread,
                                          struct lock lock, enum release_doubt doubt,
                                          struct caller caller)
{
    struct misuse misuse = {.kind = LOG_UNLOCK_FREE, .lock = lock};
    if (doubt == RELEASE_FREE)
        misuse_report(thread, misuse, caller);
    if (doubt == RELEASE_FREE || doubt == RELEASE_CHECKED ||
        LOAD(space.process->flags) & LOG_PROCESS_MANY_HOLDS)
        return false;
    /* If nobody has it, it was taken before a fork or before recording began. */
    misuse.other_thread = held_find_elsewhere(thread, lock.key, true, &release->hold);
    if (misuse.other_thread && doubt == RELEASE_TAKEN) {
        misuse.kind = LOG_UNLOCK_FOREIGN;
        misuse.other_stack = held_stack(thread, &release->hold);
        misuse_report(thread, misuse, caller);
    }
    return misuse.other_thread;
}

/* Returns whether the hold ends here. */
static bool take_own(struct release *release, struct thread *thread, struct held *held)
{
    if (UNLIKELY(held->flags & LOG_HOLD_SUSPENDED)) {
        /* The thread left a condition wait unseen. */
        activity_abandon(thread);
        release_resume(held, run_now_ns());
    }
    if (UNLIKELY(held_unnest(held)))
        return false;
    release->hold = *held;
    held_remove(thread, held);
    return true;
}

void release_begin_known(struct release *release, struct thread *thread, struct lock lock,
                         enum release_doubt doubt, struct caller caller)
{
    release->may_coast = false;
    struct held *held = held_find(thread, lock.key);
    /* At once, so that a sample has little of the recorder's own time in it. */
    bool is_sample =
        held && (held->flags & (HELD_TIMED | HELD_NESTED | LOG_HOLD_SUSPENDED)) == HELD_TIMED &&
        held->weight > 1;
    uint64_t now_ns = is_sample ? run_now_ns() : 0;
    bool ends = LIKELY(held) ? take_own(release, thread, held)
                             : take_from_another(release, thread, lock, doubt, caller);
    release->thread = ends && measure(thread, release, now_ns) ? thread : NULL;
}

void release_begin(struct release *release, struct lock_name name, enum release_doubt doubt,
                   struct caller caller)
{
    release->thread = NULL;
    /* Through a tail call, a runtime's lock can have been taken from what looked like other code.
     */
    struct thread *thread =
        held_find(thread_self, name.address) ? thread_enter() : thread_enter_for(caller);
    if (!thread)
        return;
    struct lock lock = {.key = name.address};
    if (UNLIKELY(name.traits & LOCK_SHARED || !held_find(thread, lock.key)))
        lock = doubt == RELEASE_FREE ? locks_identify(thread, name, caller) : locks_find(name);
    release_begin_known(release, thread, lock, doubt, caller);
    thread_leave(thread);
}

void release_record(struct release *release, struct caller caller)
{
    if (release->is_event)
        burst_add(release->thread, &release->hold, release->end_ns, release->waiters,
                  thread_stack(release->thread, caller),
                  release->may_coast ? *caller.return_slot : 0);
    tally_hold(release->thread, &release->hold, release->end_ns);
}

void release_end(struct release *release, struct caller caller)
{
    if (!release->thread || !thread_reenter(release->thread))
        return;
    release_record(release, caller);
    thread_finish(release->thread);
}

void release_suspend(struct thread *thread, struct held *held, uint64_t now_ns, uint32_t stack)
{
    struct release release;
    release.hold = *held;
    if (measure(thread, &release, now_ns) && release.is_event)
        burst_add(thread, &release.hold, now_ns, release.waiters, stack, 0);
    held->earlier_ns = (held->flags & HELD_RESUMED ? held->earlier_ns : 0) +
                       (held->flags & LOG_HOLD_SINCE ? run_elapsed_ns(held->since_ns, now_ns) : 0);
    held->flags |= HELD_RESUMED | LOG_HOLD_SUSPENDED;
}

void release_resume(struct held *held, uint64_t now_ns)
{
    held->since_ns = now_ns;
    held->waiters = LOAD(*locks_waiters(held->lock, held->entry));
    IN_ORDER();
    held->flags = (held->flags & ~LOG_HOLD_SUSPENDED) | LOG_HOLD_SINCE | LOG_HOLD_EXACT;
}
