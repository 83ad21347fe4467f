/* Locks that cost a real share of their threads' time. */
#include "analysis/busy_time.h"
#include "analysis/detectors.h"
#include "analysis/lock_phrase.h"
#include "analysis/preemption.h"
#include "profile/main_holder.h"
#include "profile/words.h"

enum { FAR_APART = 20 };

struct cost {
    struct lock *lock;
    GPtrArray *threads; /* that waited */
    uint64_t busy_ns;   /* theirs */
    uint64_t unfinished_ns;
    uint64_t pinned_ns;
    bool has_virtual; /* threads, whose working time is not known */
    bool in_error;    /* an error finding names it */
};

static const char *holder_text(struct profile *profile, const struct lock *lock,
                               struct main_holder worst)
{
    if (!worst.holder)
        return "Its holder was not seen.";
    const char *text = profile_printf(profile, "Its main holder is %s, with %s of that",
                                      stack_site_text(holder_place(worst.holder)),
                                      SHARE(worst.blamed_ns, lock->wait.total_ns));
    if (worst.caused_ns < worst.blamed_ns / 2)
        return profile_printf(profile, "%s, mostly while it waited for another lock.", text);
    if (lock->handoff_ns >= lock->wait.total_ns / 4)
        return profile_printf(profile,
                              "%s; for %s the lock was free but the waiter not yet running.", text,
                              SHARE(lock->handoff_ns, lock->wait.total_ns));
    return profile_printf(profile, "%s.", text);
}

static bool is_mostly_pins(const struct cost *cost)
{
    return cost->pinned_ns > cost->lock->wait.total_ns / 2;
}

/* As when a thread loses its core while it holds one lock of many. */
static bool has_rare_long_holds(const struct lock *lock)
{
    return lock->instances > 1 && !lock->hold_unknown && lock->hold.count > 0 &&
           lock->wait.count < lock->acquisitions / FAR_APART &&
           lock->hold.p50_ns < lock->blamed_ns / lock->wait.count / FAR_APART;
}

static const char *choose_fix(const struct cost *cost, struct main_holder worst)
{
    const struct lock *lock = cost->lock;
    if (is_mostly_pins(cost))
        return "Most of this is waiting behind its pins. Fix those first.";
    if (worst.caused_ns < worst.blamed_ns / 2)
        return "Take the other lock first, or shorten that lock's holds.";
    if (has_rare_long_holds(lock))
        return "Few acquisitions wait, but for far longer than a typical hold. If busy threads "
               "outnumber the cores, holders are being preempted: run fewer. Otherwise look for "
               "the rare slow path under the lock.";
    if (lock->handoff_ns > lock->blamed_ns)
        return "Shorter holds will gain little. Run no more busy threads than there are cores, or "
               "take the lock less often: batch the work, or keep it per thread.";
    if (!worst.holder)
        return "Profile the process that holds it in the same run.";
    return "Do less while holding it, or split it so that unrelated work takes different locks.";
}

static const char *share_text(struct profile *profile, const struct cost *cost)
{
    uint64_t lost_ns = cost->lock->wait.total_ns;
    if (cost->has_virtual)
        return "";
    return profile_printf(profile, ", which is %s of %s working time",
                          SHARE(lost_ns, MAX(cost->busy_ns, lost_ns)),
                          cost->threads->len == 1 ? "its" : "their");
}

static void add_finding(struct profile *profile, const struct cost *cost)
{
    const struct lock *lock = cost->lock;
    struct main_holder worst = lock_main_holder(lock);
    struct finding *finding =
        finding_add(profile, FINDING_CONTENTION, profile_id(profile, "contention", lock->id, NULL));
    /* What its pins explain ranks those, and must not count twice. */
    finding->harm_ns = lock->wait.total_ns - MIN(cost->pinned_ns, lock->wait.total_ns);
    finding->message = profile_printf(
        profile, "%s made %s wait %s%s (%s, p99 %s). %s", lock_phrase(profile, lock),
        COUNTED(cost->threads->len, "thread", "threads"), DURATION(lock->wait.total_ns),
        share_text(profile, cost), COUNTED(lock->wait.count, "wait", "waits"),
        DURATION(lock->wait.p99_ns), holder_text(profile, lock, worst));
    finding->fix = choose_fix(cost, worst);
    finding_add_lock(finding, lock);
    EACH_POINTER (const struct thread, thread, cost->threads)
        finding_add_thread(finding, thread);
    if (is_mostly_pins(cost))
        return;
    if (worst.holder)
        finding_add_evidence(finding, "held by", holder_place(worst.holder));
    const struct waiter *waiter = lock->waiters->pdata[0];
    finding_add_evidence(finding, "waited for by", waiter->stack);
}

static void add_up_waits(const struct profile *profile, struct pair_map *costs)
{
    g_autofree uint64_t *busy_ns = busy_time_by_thread(profile);
    g_autoptr(PairMap) waited = pair_map_new(0);
    EACH_VALUE (const struct wait_event, wait, profile->wait_events) {
        if (wait->flags & EVENT_HIDDEN)
            continue;
        struct cost *cost = pair_map_get(costs, wait->lock, NULL);
        if (!cost->lock)
            *cost = (struct cost){.lock = wait->lock, .threads = g_ptr_array_new()};
        if (wait->flags & EVENT_UNFINISHED)
            cost->unfinished_ns += wait->duration_ns;
        if (pair_map_add(waited, wait->lock, wait->thread)) {
            g_ptr_array_add(cost->threads, wait->thread);
            /* Together, virtual threads count as one that works for the whole run. */
            if (!wait->thread->is_virtual)
                cost->busy_ns += busy_ns[wait->thread->index];
            else if (!cost->has_virtual)
                cost->busy_ns += profile->duration_ns;
            cost->has_virtual |= wait->thread->is_virtual;
        }
    }
}

static void note_other_findings(const struct profile *profile, const struct pair_map *costs)
{
    EACH_POINTER (const struct finding, finding, profile->findings)
        EACH_POINTER (const struct lock, lock, finding->locks) {
            struct cost *cost = pair_map_find(costs, lock, NULL);
            if (!cost)
                continue;
            cost->in_error |= finding->severity == SEVERITY_ERROR;
            cost->pinned_ns += finding->pin ? finding->pin->blamed_ns : 0;
        }
}

static void judge(struct profile *profile, const struct cost *cost, const uint64_t *excused_ns)
{
    /* The endless waits of a deadlock are no contention. */
    uint64_t lost_ns = cost->lock->wait.total_ns - (cost->in_error ? cost->unfinished_ns : 0);
    if (!busy_time_matters(profile, lost_ns, cost->busy_ns))
        return;
    /* A hold with a pin in it is long for a known reason. */
    if (excused_ns)
        lost_ns = MAX(lost_ns - MIN(*excused_ns, lost_ns), cost->pinned_ns);
    if (busy_time_matters(profile, lost_ns, cost->busy_ns))
        add_finding(profile, cost);
    else
        cost->lock->maybe_preempted = true;
}

void detect_contention(struct profile *profile)
{
    g_autoptr(PairMap) costs = pair_map_new(sizeof(struct cost));
    add_up_waits(profile, costs);
    note_other_findings(profile, costs);
    g_autoptr(PairMap) excuses = preemption_excuses(profile);
    EACH_POINTER (const struct cost, cost, costs->records) {
        judge(profile, cost, pair_map_find(excuses, cost->lock, NULL));
        g_ptr_array_unref(cost->threads);
    }
}
