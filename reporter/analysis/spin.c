/* `spin`: a processor kept busy on a spin lock, or in a loop of tries or yields. */
#include "analysis/detectors.h"
#include "analysis/phrases.h"
#include "profile/words.h"

enum {
    MIN_TOTAL_NS = 50 * 1000 * 1000,
    MIN_SHARE_OF_LIFE = 20, /* one part in this many of its process's life */
    /* A slower loop does work between its attempts, or gives its processor away. */
    MAX_NS_FOR_EACH_ATTEMPT = 50 * 1000,
};

/* The spinning on one lock from one chain of functions. */
struct spinner {
    const char *chain;
    struct spin_event longest;
    uint64_t total_ns;
    uint64_t attempts;
    GPtrArray *threads;
};

struct tally {
    struct profile *profile;
    GPtrArray *spinners;
    GHashTable *by_place; /* a set of struct spinner */
};

static void spinner_free(void *data)
{
    struct spinner *spinner = data;
    g_ptr_array_unref(spinner->threads);
    g_free(spinner);
}

static guint hash_place(gconstpointer data)
{
    const struct spinner *spinner = data;
    return g_direct_hash(spinner->chain) ^ g_direct_hash(spinner->longest.lock);
}

static gboolean same_place(gconstpointer first, gconstpointer second)
{
    const struct spinner *a = first, *b = second;
    return a->chain == b->chain && a->longest.lock == b->longest.lock;
}

static void add_spin(struct tally *tally, const struct spin_event *spin)
{
    struct spinner key = {.chain = profile_chain(tally->profile, spin->stack), .longest = *spin};
    struct spinner *spinner = g_hash_table_lookup(tally->by_place, &key);
    if (!spinner) {
        spinner = g_memdup2(&key, sizeof key);
        spinner->threads = g_ptr_array_new();
        g_hash_table_add(tally->by_place, spinner);
        g_ptr_array_add(tally->spinners, spinner);
    }
    if (spin->duration_ns > spinner->longest.duration_ns)
        spinner->longest = *spin;
    spinner->total_ns += spin->duration_ns;
    spinner->attempts += spin->attempts;
    g_ptr_array_add(spinner->threads, spin->thread);
}

/* Waits are cut to --from and --to already; a loop counts if any of it lies between them. */
static bool is_in_range(const struct filters *filters, const struct spin_event *spin)
{
    uint64_t since_start_ns = spin->start_ns - spin->thread->process->run->start_ns;
    return since_start_ns + spin->duration_ns > filters->from_ns &&
           (!filters->to_ns || since_start_ns < filters->to_ns);
}

static void explain(struct profile *profile, struct finding *finding, const struct spinner *spinner)
{
    const struct spin_event *spin = &spinner->longest;
    const char *where = stack_site_text(spin->stack);
    const char *spent =
        profile_printf(profile, "%s spent %s", COUNTED(finding->threads->len, "thread", "threads"),
                       DURATION(spinner->total_ns));
    if (spin->lock && spinner->attempts == 0) {
        finding->message =
            profile_printf(profile, "%s spinning on %s in %s, for up to %s at a time.", spent,
                           spin->lock->name, where, DURATION(spin->duration_ns));
        finding->fix = profile_printf(profile,
                                      "Make %s a mutex. A spin lock pays only if holds take "
                                      "microseconds and its holder is never preempted.",
                                      spin->lock->name);
    } else if (spin->lock) {
        finding->message = profile_printf(profile, "%s in a loop of %s failed tries for %s in %s.",
                                          spent, COUNT(spinner->attempts), spin->lock->name, where);
        finding->fix = profile_printf(profile,
                                      "Replace the loop in %s with a plain or timed lock call, "
                                      "which sleeps until the lock is free.",
                                      where);
    } else {
        finding->message = profile_printf(profile, "%s in a loop of %s calls to %s() in %s.", spent,
                                          COUNT(spinner->attempts), call_name(spin->call), where);
        finding->fix = profile_printf(
            profile,
            "Sleep on a condition or semaphore in %s, and signal it when the state changes.",
            where);
    }
}

static void report(struct profile *profile, const struct spinner *spinner)
{
    const struct lock *lock = spinner->longest.lock;
    const char *id = profile_id(profile, finding_kind_name(FINDING_SPIN), lock ? lock->id : "",
                                spinner->chain, NULL);
    struct finding *finding = finding_add(profile, FINDING_SPIN, id);
    finding->harm_ns = spinner->total_ns;
    finding_add_lock(finding, lock);
    EACH_POINTER (const struct thread, thread, spinner->threads)
        finding_add_thread(finding, thread);
    finding_add_evidence(finding, "spun", spinner->longest.stack);
    if (lock && lock->holders->len > 0) {
        const struct holder *holder = lock->holders->pdata[0];
        finding_add_evidence(finding, "its main holder took it", holder->acquired_at);
    }
    explain(profile, finding, spinner);
}

void detect_spinning(struct profile *profile)
{
    g_autoptr(GPtrArray) spinners = g_ptr_array_new_with_free_func(spinner_free);
    g_autoptr(GHashTable) by_place = g_hash_table_new(hash_place, same_place);
    struct tally tally = {profile, spinners, by_place};
    EACH_VALUE (const struct spin_event, spin, profile->spin_events)
        if (spin->attempts > 1 && spin->duration_ns / spin->attempts <= MAX_NS_FOR_EACH_ATTEMPT &&
            is_in_range(&profile->filters, spin))
            add_spin(&tally, spin);
    EACH_VALUE (const struct wait_event, wait, profile->wait_events)
        if (wait->lock->kind == LOCK_SPIN)
            add_spin(&tally, &(struct spin_event){.duration_ns = wait->duration_ns,
                                                  .thread = wait->thread,
                                                  .lock = wait->lock,
                                                  .stack = wait->stack});

    EACH_POINTER (const struct spinner, spinner, spinners) {
        const struct process *process = spinner->longest.thread->process;
        uint64_t life_ns = MIN(process->ended_ns - process->started_ns, profile->duration_ns);
        if (spinner->total_ns >= MAX(MIN_TOTAL_NS, life_ns / MIN_SHARE_OF_LIFE))
            report(profile, spinner);
    }
}
