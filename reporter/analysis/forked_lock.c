/* `deadlock` after a fork: a child waits for its copy of a lock that was held when it was forked.
 */
#include "analysis/detectors.h"
#include "analysis/pair_map.h"
#include "analysis/phrases.h"
#include "analysis/wait_graph.h"

static bool waits_for_unheld_lock(const struct wait_graph *graph, const struct thread *thread)
{
    const struct activity *activity = &thread->activity;
    return thread->process->flags & LOG_PROCESS_FORKED && thread_has_settled(thread) &&
           call_family(activity->call) == FAMILY_LOCK && !(activity->flags & LOG_TIMED) &&
           activity->owner_tid && !activity->shared && !activity->lock->robust &&
           graph->first[thread->index] == graph->first[thread->index + 1];
}

/* The thread that forked lives on as the child's first, with the same handle and its holds. */
static bool lives_on_in(const struct thread *thread, const struct process *child)
{
    EACH_POINTER (const struct thread, own, child->threads)
        if (own->tid == child->pid)
            return own->handle == thread->handle;
    return true;
}

static void report(struct profile *profile, const struct wait_graph *graph,
                   const struct thread *waiter, const struct thread *owner)
{
    const struct activity *activity = &waiter->activity;
    const char *lock = activity->lock->name, *where = stack_site_text(activity->stack);
    const char *id =
        profile_id(profile, finding_kind_name(FINDING_DEADLOCK), activity->lock->id, "fork", NULL);
    struct finding *finding = finding_add(profile, FINDING_DEADLOCK, id);
    finding->harm_ns = activity->for_ns;
    finding_add_lock(finding, activity->lock);
    finding_add_thread(finding, waiter);
    wait_graph_add_victims(graph, finding->threads, finding);
    finding_add_evidence(finding, profile_printf(profile, "the child waits for %s", lock),
                         activity->stack);
    bool own = lives_on_in(owner, waiter->process);
    finding->message = profile_printf(
        profile, "Process %u waits in %s for %s, which thread %s held at the fork, %s%s.",
        waiter->process->pid, where, lock, phrase_thread(profile, owner),
        own ? "so that the child began with it in its own hands"
            : "and no thread of the child will release",
        phrase_victims(profile, finding, "it"));
    finding->fix = profile_printf(
        profile,
        own ? "Release %s in the child before it asks again (pthread_atfork), or fork without it."
            : "Take %s before the fork and release it on both sides (pthread_atfork), or use "
              "posix_spawn in place of fork.",
        lock);
}

void detect_forked_locks(struct profile *profile)
{
    g_autoptr(WaitGraph) graph = wait_graph_new(profile);
    g_autoptr(GHashTable) passed_locks = locks_passed_between_threads(profile);
    g_autoptr(PairMap) by_tid = pair_map_new(sizeof(struct thread *));
    EACH_POINTER (const struct thread, thread, profile->threads)
        *(const struct thread **)pair_map_get(by_tid, thread->process->run,
                                              GUINT_TO_POINTER(thread->tid)) = thread;
    EACH_POINTER (const struct thread, waiter, profile->threads) {
        const struct process *child = waiter->process;
        if (!waits_for_unheld_lock(graph, waiter) ||
            g_hash_table_contains(passed_locks, waiter->activity.lock))
            continue;
        const struct thread **owner =
            pair_map_find(by_tid, child->run, GUINT_TO_POINTER(waiter->activity.owner_tid));
        /* If the first thread inherited the hold, it may yet release it for the others. */
        if (owner && (*owner)->process != child && (*owner)->started_ns <= child->started_ns &&
            (waiter->tid == child->pid || !lives_on_in(*owner, child)))
            report(profile, graph, waiter, *owner);
    }
}
