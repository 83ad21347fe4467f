#include "analysis/preemption.h"

#include "analysis/sleep_locks.h"
#include "analysis/steps.h"

enum {
    PROMPT_NS = 100000,      /* a woken thread runs within this, if a core is free */
    LATE_NS = 1000000,       /* after this, it has waited for one */
    MAX_TURN_NS = 250000000, /* a wait for a core is shorter */
    LATE_ONE_IN = 100,       /* wakes, in a process that is short of cores */
    FAR_LONGER = 20,         /* than the median hold from the same line, or the latest wake */
    BUSY_PERCENT = 5         /* of the run: a lock that its usual holds fill this much is busy */
};

/* Of one process. */
struct wakes {
    uint64_t count;
    uint64_t late;
    uint64_t longest_ns;
};

static void add_wake(struct wakes *wakes, const struct thread *thread, uint64_t delay_ns)
{
    struct wakes *own = &wakes[thread->process->index];
    own->count++;
    own->late += delay_ns >= LATE_NS;
    own->longest_ns = MAX(own->longest_ns, delay_ns);
}

static struct wakes *count_wakes(const struct profile *profile)
{
    struct wakes *wakes = g_new0(struct wakes, profile->processes->len);
    g_autoptr(PairMap) reacquires = pair_map_new(0);
    EACH_VALUE (const struct wait_event, wait, profile->wait_events) {
        add_wake(wakes, wait->thread, wait->handoff_ns);
        if (wait->flags & EVENT_REACQUIRE)
            pair_map_add(reacquires, wait->thread, GSIZE_TO_POINTER(END_NS(wait)));
    }
    /* A sleeper that then had to wait for its mutex was counted with that wait. */
    EACH_VALUE (const struct block_event, block, profile->block_events)
        if (block->woken_ns && block->woken_ns <= END_NS(block) &&
            !pair_map_find(reacquires, block->thread, GSIZE_TO_POINTER(END_NS(block))))
            add_wake(wakes, block->thread, END_NS(block) - block->woken_ns);
    return wakes;
}

static bool is_short_of_cores(const struct wakes *wakes, const struct thread *thread)
{
    const struct wakes *own = &wakes[thread->process->index];
    return own->late > 0 && own->late * LATE_ONE_IN >= own->count;
}

/* The scheduler favours a thread that has slept, so a busy one waits longer for its turn. */
static bool fits_a_turn(const struct wakes *wakes, const struct thread *thread, uint64_t ns)
{
    return is_short_of_cores(wakes, thread) && ns < MAX_TURN_NS &&
           ns / FAR_LONGER <= wakes[thread->process->index].longest_ns;
}

/* Then threads collide on any number of cores. Readers do not exclude each other. */
static bool is_busy(const struct profile *profile, const struct lock *lock)
{
    if (lock->kind == LOCK_RWLOCK)
        return false;
    uint64_t usual_ns = 0;
    EACH_POINTER (const struct hold_site, site, lock->hold_sites)
        usual_ns += site->hold.count * site->hold.p50_ns;
    return usual_ns / MAX(lock->instances, 1) >= profile->duration_ns / 100 * BUSY_PERCENT;
}

/* By lock and line. A hold's stack can be longer than that of its site. */
static struct pair_map *median_holds(const struct profile *profile)
{
    struct pair_map *medians = pair_map_new(sizeof(uint64_t));
    EACH_POINTER (const struct lock, lock, profile->locks)
        EACH_POINTER (const struct hold_site, site, lock->hold_sites) {
            uint64_t *median_ns = pair_map_get(medians, lock, stack_site(site->acquired_at));
            *median_ns = MAX(*median_ns, site->hold.p50_ns);
        }
    return medians;
}

static bool may_have_lost_its_core(const struct wakes *wakes, const struct pair_map *medians,
                                   const struct hold_event *hold)
{
    const struct lock *lock = hold->lock;
    if (lock->hold_unknown || lock->hold.count == 0 || hold->flags & EVENT_UNFINISHED)
        return false;
    const uint64_t *median_ns = pair_map_find(medians, lock, stack_site(hold->acquired_at));
    uint64_t held_ns = hold->held_ns / MAX(hold->count, 1);
    return held_ns >= PROMPT_NS && fits_a_turn(wakes, hold->thread, held_ns) &&
           held_ns / FAR_LONGER > (median_ns ? *median_ns : lock->hold.p50_ns);
}

/* The part of a wait for which no holder is blamed, past the time that any wake takes. A long one
 * had a holder that was not seen. */
static uint64_t lateness_ns(const struct wait_event *wait)
{
    if (wait->flags & (EVENT_HIDDEN | EVENT_UNFINISHED | LOG_GAVE_UP))
        return 0;
    uint64_t late_ns = wait->duration_ns - wait->blamed_ns;
    late_ns = late_ns < MAX_TURN_NS ? late_ns : wait->handoff_ns;
    return late_ns - MIN(late_ns, PROMPT_NS);
}

struct pair_map *preemption_excuses(const struct profile *profile)
{
    struct pair_map *excuses = pair_map_new(sizeof(uint64_t));
    if (profile->wait_events->len == 0)
        return excuses;
    g_autofree struct wakes *wakes = count_wakes(profile);
    g_autoptr(PairMap) medians = median_holds(profile);
    EACH_VALUE (const struct wait_event, wait, profile->wait_events)
        if (is_short_of_cores(wakes, wait->thread))
            *(uint64_t *)pair_map_get(excuses, wait->lock, NULL) += lateness_ns(wait);
    EACH_VALUE (const struct hold_event, hold, profile->hold_events)
        if (may_have_lost_its_core(wakes, medians, hold))
            *(uint64_t *)pair_map_get(excuses, hold->lock, NULL) += hold->blamed_ns;
    EACH_POINTER (const struct lock, lock, profile->locks) {
        uint64_t *excused_ns = pair_map_find(excuses, lock, NULL);
        if (excused_ns && is_busy(profile, lock))
            *excused_ns = 0;
    }
    return excuses;
}

struct preemption {
    struct wakes *wakes;
    uint64_t *asleep_ns; /* by thread index: in blocks that no thread was seen to end */
};

struct preemption *preemption_new(const struct profile *profile)
{
    struct preemption *preemption = g_new(struct preemption, 1);
    *preemption =
        (struct preemption){count_wakes(profile), g_new0(uint64_t, profile->threads->len)};
    EACH_VALUE (const struct block_event, block, profile->block_events)
        if (!block->waker)
            preemption->asleep_ns[block->thread->index] += block->duration_ns;
    return preemption;
}

void preemption_free(struct preemption *preemption)
{
    g_free(preemption->wakes);
    g_free(preemption->asleep_ns);
    g_free(preemption);
}

bool preemption_explains_block(const struct preemption *preemption, const struct block_event *block)
{
    return block->waker && is_short_of_cores(preemption->wakes, block->thread) &&
           block->duration_ns < MAX_TURN_NS &&
           preemption->asleep_ns[block->waker->index] < block->duration_ns / 2 &&
           stack_names_lock(block->stack);
}
