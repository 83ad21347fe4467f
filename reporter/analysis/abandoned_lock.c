/* `abandoned-lock`: a lock whose holder is gone, so that nobody can ever have it again. */
#include "analysis/detectors.h"
#include "analysis/phrases.h"
#include "analysis/wait_graph.h"
#include "profile/words.h"

struct search {
    struct profile *profile;
    const struct wait_graph *graph;
    GHashTable *passed_locks;
    GHashTable *waiters; /* by struct held whose thread is gone: GPtrArray of struct thread */
};

/* The kernel frees a file lock, and tells a robust lock's next owner. */
static bool can_be_abandoned(const struct search *search, const struct lock *lock)
{
    return !lock->robust && lock->kind != LOCK_FILE && lock->kind != LOCK_MONITOR &&
           !g_hash_table_contains(search->passed_locks, lock);
}

static void add_waiters(const struct search *search, struct finding *finding,
                        const GPtrArray *waiters)
{
    EACH_POINTER (const struct thread, waiter, waiters)
        finding_add_victim(finding, waiter);
    wait_graph_add_victims(search->graph, waiters, finding);
    const struct thread *first = waiters->pdata[0];
    const char *who = phrase_thread(search->profile, first);
    finding_add_evidence(finding, profile_printf(search->profile, "%s waits for it", who),
                         first->activity.stack);
}

static const char *consequence(struct profile *profile, const GPtrArray *waiters)
{
    if (!waiters)
        return "the next thread to ask for it will hang";
    const struct thread *first = waiters->pdata[0];
    return profile_printf(profile, "%s for it in vain in %s",
                          COUNTED(waiters->len, "thread waits", "threads wait"),
                          stack_site_text(first->activity.stack));
}

static void report_left_behind(const struct search *search, const struct thread *thread,
                               const struct held *held, const GPtrArray *waiters)
{
    struct profile *profile = search->profile;
    const char *id = profile_id(profile, finding_kind_name(FINDING_ABANDONED_LOCK), held->lock->id,
                                profile_chain(profile, held->acquired_at), NULL);
    struct finding *finding = finding_add(profile, FINDING_ABANDONED_LOCK, id);
    const char *who = phrase_thread(profile, thread), *taken = stack_site_text(held->acquired_at);
    bool alone = thread->state == THREAD_ENDED;
    finding_add_lock(finding, held->lock);
    finding_add_thread(finding, thread);
    finding_add_evidence(finding, profile_printf(profile, "%s took %s", who, held->lock->name),
                         held->acquired_at);
    if (waiters)
        add_waiters(search, finding, waiters);
    finding->message = profile_printf(
        profile, "%s %s ended while it held %s, which it took in %s; %s.",
        alone ? "Thread" : "Process", who, held->lock->name, taken, consequence(profile, waiters));
    finding->fix =
        alone ? profile_printf(profile,
                               "Release %s on every way out of %s: early returns, exceptions, and "
                               "the thread's exit or cancellation.",
                               held->lock->name, taken)
              : "Make the shared mutex robust (pthread_mutexattr_setrobust), and repair its data "
                "when a lock call returns EOWNERDEAD.";
}

static void add_waiter(GHashTable *table, const void *key, const struct thread *waiter)
{
    if (!g_hash_table_contains(table, key))
        g_hash_table_insert(table, (void *)key, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(table, key), (void *)waiter);
}

static GHashTable *new_waiter_table(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

/* When the last of its threads to end did so. */
static uint64_t last_end_ns(const struct process *process)
{
    uint64_t end_ns = 0;
    EACH_POINTER (const struct thread, thread, process->threads) {
        if (thread->state == THREAD_ALIVE)
            return UINT64_MAX;
        if (thread->state == THREAD_ENDED)
            end_ns = MAX(end_ns, thread->ended_ns);
    }
    return end_ns;
}

static void check_process(const struct search *search, const struct process *process)
{
    uint64_t end_ns = last_end_ns(process);
    EACH_POINTER (const struct thread, thread, process->threads) {
        /* A thread that has only begun to end may still run a destructor that unlocks. */
        bool ending = process->state == PROCESS_RUNNING && thread->state == THREAD_ENDED &&
                      thread->ended_ns + SETTLED_NS > process->ended_ns;
        bool outlived = thread->state == THREAD_ENDED && thread->ended_ns < end_ns;
        for (uint32_t i = 0; i < thread->held_count && !ending; i++) {
            const struct held *held = &thread->held[i];
            const GPtrArray *waiters = g_hash_table_lookup(search->waiters, held);
            if ((outlived || waiters) && can_be_abandoned(search, held->lock) &&
                !stack_is_hotspots(held->acquired_at))
                report_left_behind(search, thread, held, waiters);
        }
    }
}

void detect_abandoned_locks(struct profile *profile)
{
    g_autoptr(WaitGraph) graph = wait_graph_new(profile);
    g_autoptr(GHashTable) passed_locks = locks_passed_between_threads(profile);
    g_autoptr(GHashTable) waiters = new_waiter_table();
    EACH_VALUE (const struct blocker, blocker, graph->blockers)
        if (blocker->kind == BLOCKER_HOLDER && thread_has_settled(blocker->waiter) &&
            thread_is_gone_for(blocker->thread, blocker->waiter))
            add_waiter(waiters, blocker->held, blocker->waiter);

    struct search search = {profile, graph, passed_locks, waiters};
    EACH_POINTER (const struct process, process, profile->processes)
        check_process(&search, process);
}
