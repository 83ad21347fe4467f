/* `lock-starvation`: one thread waits long for a lock that others, who asked later, keep getting.
 */
#include "analysis/detectors.h"
#include "analysis/phrases.h"
#include "profile/words.h"

enum {
    MIN_WAIT_NS = 100 * 1000 * 1000,
    MIN_OVERTAKES = 20,
    WAITS_FOR_EACH_LOCK = 8, /* only the longest are looked into */
};

/* One long wait, and what happened to its lock meanwhile. */
struct suspect {
    const struct wait_event *wait;
    uint64_t holds;      /* that began during the wait */
    uint64_t queued;     /* waits that were ahead of it */
    uint64_t held_ns;    /* by those holds */
    uint64_t longest_ns; /* of them */
    uint64_t all_holds;  /* in the whole run */
    uint64_t own_holds;
    const struct hold_event *winner; /* the last of them */
    GHashTable *winners;             /* a set of struct thread */
};

static void suspects_free(void *data)
{
    GArray *suspects = data;
    EACH_VALUE (struct suspect, suspect, suspects)
        g_clear_pointer(&suspect->winners, g_hash_table_unref);
    g_array_unref(suspects);
}

static int compare_longest_first(const void *first, const void *second)
{
    const struct suspect *a = first, *b = second;
    return (a->wait->duration_ns < b->wait->duration_ns) -
           (a->wait->duration_ns > b->wait->duration_ns);
}

/* By struct lock: GArray of struct suspect. */
static GHashTable *find_suspects(const struct profile *profile)
{
    GHashTable *by_lock = g_hash_table_new_full(NULL, NULL, NULL, suspects_free);
    EACH_VALUE (const struct wait_event, wait, profile->wait_events) {
        if (wait->duration_ns < MIN_WAIT_NS || wait->flags & (EVENT_REACQUIRE | LOG_UNSURE))
            continue;
        if (!g_hash_table_contains(by_lock, wait->lock))
            g_hash_table_insert(by_lock, wait->lock,
                                g_array_new(false, true, sizeof(struct suspect)));
        GArray *suspects = g_hash_table_lookup(by_lock, wait->lock);
        struct suspect suspect = {.wait = wait};
        g_array_append_val(suspects, suspect);
        g_array_sort(suspects, compare_longest_first);
        g_array_set_size(suspects, MIN(suspects->len, WAITS_FOR_EACH_LOCK));
    }
    return by_lock;
}

static void note_hold(struct suspect *suspect, const struct hold_event *hold)
{
    const struct wait_event *wait = suspect->wait;
    uint64_t end_ns = hold->start_ns + hold->duration_ns;
    suspect->all_holds += hold->count;
    if (hold->thread == wait->thread) {
        suspect->own_holds += hold->count;
        return;
    }
    /* Where a hold began can be an estimate; where it ended is not. */
    if (end_ns <= wait->start_ns || end_ns > wait->start_ns + wait->duration_ns)
        return;
    uint64_t held_ns = MIN(hold->held_ns, end_ns - wait->start_ns);
    suspect->held_ns += held_ns;
    suspect->longest_ns = MAX(suspect->longest_ns, held_ns / MAX(hold->count, 1));
    suspect->holds += hold->count - (hold->count > 0 && hold->start_ns <= wait->start_ns);
    suspect->winner = hold;
    if (!suspect->winners)
        suspect->winners = g_hash_table_new(NULL, NULL);
    g_hash_table_add(suspect->winners, hold->thread);
}

static void note_wait(struct suspect *suspect, const struct wait_event *other)
{
    uint64_t start_ns = suspect->wait->start_ns, end_ns = other->start_ns + other->duration_ns;
    suspect->queued += other->start_ns < start_ns && end_ns > start_ns &&
                       end_ns < start_ns + suspect->wait->duration_ns;
}

static uint64_t overtakes(const struct suspect *suspect)
{
    return suspect->holds - MIN(suspect->queued, suspect->holds);
}

static bool is_starved(const struct suspect *suspect)
{
    uint64_t wait_ns = suspect->wait->duration_ns;
    if (overtakes(suspect) < MIN_OVERTAKES)
        return false;
    /* If the lock was mostly free, the waiter lacked a processor; one long hold is not unfair. */
    if (suspect->held_ns < wait_ns / 2 || suspect->longest_ns > wait_ns / 2)
        return false;
    /* Where threads lose in turn and each gets its share in the end, that is contention. */
    uint64_t fair_share = suspect->all_holds / (g_hash_table_size(suspect->winners) + 1);
    return suspect->own_holds < fair_share / 4 && suspect->queued < overtakes(suspect) / 4;
}

static void report(struct profile *profile, const struct suspect *suspect)
{
    const struct wait_event *wait = suspect->wait;
    const struct hold_event *winner = suspect->winner;
    const char *id = profile_id(profile, finding_kind_name(FINDING_LOCK_STARVATION), wait->lock->id,
                                profile_chain(profile, wait->stack), NULL);
    struct finding *finding = finding_add(profile, FINDING_LOCK_STARVATION, id);
    bool by_readers = winner->flags & LOG_HOLD_READ;
    const char *who = phrase_thread(profile, wait->thread);
    const char *taken = stack_site_text(winner->acquired_at);
    finding->harm_ns = wait->duration_ns;
    finding_add_lock(finding, wait->lock);
    finding_add_thread(finding, wait->thread);
    finding_add_evidence(finding, profile_printf(profile, "%s waited", who), wait->stack);
    finding_add_evidence(finding, by_readers ? "readers kept taking it" : "others kept taking it",
                         winner->acquired_at);
    finding->message = profile_printf(
        profile, "%s %s %s %s for %s in %s, while %s that asked later took it %s times, as in %s.",
        by_readers ? "Writer" : "Thread", who,
        wait->flags & EVENT_UNFINISHED ? "has waited" : "waited", DURATION(wait->duration_ns),
        wait->lock->name, stack_site_text(wait->stack), by_readers ? "readers" : "threads",
        COUNT(overtakes(suspect)), taken);
    if (!by_readers)
        finding->fix = profile_printf(profile,
                                      "Do more of the work in %s outside the lock, so that it is "
                                      "not taken again at once; or use a fair (ticket) lock.",
                                      taken);
    else if (wait->lock->kind == LOCK_RWLOCK)
        finding->fix = "Make the lock prefer writers (pthread_rwlockattr_setkind_np with "
                       "PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP) if no reader takes it twice, "
                       "or shorten the read holds until they no longer overlap.";
    else
        finding->fix = "Use a fair lock, or shorten the read holds until they no longer overlap.";
}

void detect_lock_starvation(struct profile *profile)
{
    g_autoptr(GHashTable) by_lock = find_suspects(profile);
    if (g_hash_table_size(by_lock) == 0)
        return;
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(struct suspect));
    EACH_VALUE (const struct hold_event, hold, profile->hold_events) {
        GArray *suspects = g_hash_table_lookup(by_lock, hold->lock);
        EACH_VALUE (struct suspect, suspect, suspects ? suspects : none)
            if (suspect->wait->instance == hold->instance)
                note_hold(suspect, hold);
    }
    EACH_VALUE (const struct wait_event, wait, profile->wait_events) {
        GArray *suspects = g_hash_table_lookup(by_lock, wait->lock);
        EACH_VALUE (struct suspect, suspect, suspects ? suspects : none)
            if (suspect->wait->instance == wait->instance)
                note_wait(suspect, wait);
    }
    EACH_POINTER (const struct lock, lock, profile->locks) {
        GArray *suspects = g_hash_table_lookup(by_lock, lock);
        EACH_VALUE (const struct suspect, suspect, suspects ? suspects : none) {
            if (is_starved(suspect)) {
                report(profile, suspect);
                break;
            }
        }
    }
}
