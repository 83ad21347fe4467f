#include "record/wake.h"

#include "host/memory.h"
#include "record/waiters.h"

enum { WAKE_BITS = 13, PROBES = 4, MAX_SLEEPERS = 0xffff };

union state {
    struct {
        uint16_t sleepers;
        uint16_t woken; /* of the sleepers; they have yet to come back */
        uint32_t tag;
    };
    uint64_t word;
};

static WIPED_TABLE struct wake {
    uint64_t state;
    uint32_t *mutex_waiters;
    struct waker waker;
} __attribute__((aligned(64))) wakes[1 << WAKE_BITS];

struct place {
    size_t home;
    uint32_t tag;
};

static struct place place_of(uintptr_t object)
{
    uint64_t hash = hash_add(object, 0);
    return (struct place){hash % COUNT_OF(wakes), hash >> 32};
}

static struct wake *probe(struct place place, size_t step)
{
    return &wakes[place.home ^ step];
}

static bool try_join(struct wake *wake, uint32_t tag, bool may_take_over, union state *before)
{
    for (;;) {
        union state seen = {.word = LOAD(wake->state)}, next = seen;
        if (seen.tag == tag ? seen.sleepers == MAX_SLEEPERS : !may_take_over || seen.sleepers)
            return false;
        next.tag = tag;
        next.sleepers++;
        if (REPLACE(wake->state, seen.word, next.word)) {
            *before = seen;
            return true;
        }
    }
}

/* The entry for `object`, or for `stack` if that is 0; failing that, the oldest. */
static struct log_recent *recent_to_fill(struct log_recent *list, uintptr_t object, uint32_t stack)
{
    struct log_recent *oldest = list;
    for (struct log_recent *each = list; each < list + LOG_RECENT; each++) {
        if (object ? each->object == object : each->stack == stack)
            return each;
        oldest = each->order < oldest->order ? each : oldest;
    }
    return oldest;
}

uint64_t wake_start_sleeping(struct thread *thread, const struct log_activity *block,
                             uint32_t *mutex_waiters)
{
    *recent_to_fill(thread->slot->slept_on, 0, block->stack) =
        (struct log_recent){block->object, ++thread->recent_order, block->stack, block->call};
    struct place place = place_of(block->object);
    for (size_t step = 0; step < (size_t)2 * PROBES; step++) {
        struct wake *wake = probe(place, step % PROBES);
        union state before;
        if (!try_join(wake, place.tag, step >= PROBES, &before))
            continue;
        thread->sleeping_on = wake;
        if (LIKELY(LOAD(wake->mutex_waiters) == mutex_waiters))
            break;
        STORE(wake->mutex_waiters, mutex_waiters);
        return before.sleepers > before.woken ? LOAD(wake->waker.time_ns) : UINT64_MAX;
    }
    return UINT64_MAX;
}

struct waker wake_stop_sleeping(struct thread *thread, uint64_t since_ns, bool gave_up)
{
    struct wake *wake = thread->sleeping_on;
    if (!wake)
        return (struct waker){0};
    thread->sleeping_on = NULL;
    struct waker waker = wake->waker;
    uint32_t *mutex_waiters = LOAD(wake->mutex_waiters);
    union state seen, next;
    do {
        next.word = seen.word = LOAD(wake->state);
        next.sleepers--;
        next.woken -= next.woken && (!gave_up || next.woken > next.sleepers);
    } while (!REPLACE(wake->state, seen.word, next.word));
    if (mutex_waiters && seen.woken && !next.woken)
        waiters_all_awake(mutex_waiters);
    return gave_up || waker.time_ns < since_ns ? (struct waker){0} : waker;
}

static struct wake *find_sleepers(uintptr_t object)
{
    struct place place = place_of(object);
    for (size_t step = 0; step < PROBES; step++) {
        union state state = {.word = LOAD(probe(place, step)->state)};
        if (state.tag == place.tag && state.sleepers > state.woken)
            return probe(place, step);
        if (!state.word)
            break;
    }
    return NULL;
}

static void mark_woken(struct wake *wake, struct waker waker, uint32_t count)
{
    wake->waker = waker;
    union state seen, next;
    do {
        next.word = seen.word = LOAD(wake->state);
        uint32_t asleep = seen.sleepers - seen.woken;
        next.woken += count < asleep ? count : asleep;
    } while (!REPLACE(wake->state, seen.word, next.word));
    uint32_t *mutex_waiters = LOAD(wake->mutex_waiters);
    if (mutex_waiters && next.woken)
        waiters_wake(mutex_waiters, waker.time_ns);
}

void wake_sleepers(uintptr_t object, enum call call, uint32_t count, struct caller caller)
{
    struct thread *thread = thread_enter_for(caller);
    if (!thread)
        return;
    struct wake *wake = find_sleepers(object);
    uint32_t stack = wake ? thread_stack(thread, caller) : thread_short_stack(thread, caller);
    *recent_to_fill(thread->slot->woke, object, 0) =
        (struct log_recent){object, ++thread->recent_order, stack, call};
    if (wake)
        mark_woken(wake, (struct waker){run_now_ns(), thread->slot->thread, stack}, count);
    thread_leave(thread);
}

void wake_take_back(uintptr_t object)
{
    struct place place = place_of(object);
    for (size_t step = 0; step < PROBES; step++) {
        struct wake *wake = probe(place, step);
        for (union state seen, next; (seen.word = LOAD(wake->state));) {
            if (seen.tag != place.tag || !seen.woken)
                break;
            next = seen;
            next.woken--;
            if (REPLACE(wake->state, seen.word, next.word))
                return;
        }
    }
}
