/* `pool-starvation`: every worker of a pool waits for work that only this pool can run.
 *
 * A pool is dead if all its workers are stuck. A thread is stuck if it waits for work that it gave
 * to a dead pool, or for a stuck thread. Assuming all pools dead and striking out those with a free
 * worker leaves the ones that are. Those that wait for themselves are causes; the rest, victims. */
#include "analysis/detectors.h"
#include "analysis/phrases.h"
#include "analysis/sleep_locks.h"
#include "analysis/submissions.h"
#include "analysis/wait_graph.h"
#include "profile/words.h"

struct search {
    struct profile *profile;
    struct pools *pools;
    const struct wait_graph *waits;
    const GArray *submissions;
    bool *dead;            /* by pool index */
    bool *stuck;           /* by thread index */
    bool *result_on_queue; /* the same: it awaits its result on the queue's own condition */
    /* Threads, then pools. An arc from a thread to a pool has its submission as the reason. */
    struct digraph *graph;
};

static bool is_live(const struct thread *thread)
{
    return thread->state != THREAD_ENDED;
}

static bool sleeps_on_queue(const struct pool *pool, const struct thread *thread)
{
    return call_awaits_waker(thread->activity.call) && thread->activity.object == pool->queue;
}

static bool awaits_work(const struct search *search, const struct pool *pool,
                        const struct thread *thread)
{
    return sleeps_on_queue(pool, thread) && !search->result_on_queue[thread->index];
}

/* ---- Which pools are dead ---- */

/* Whether the pool has run all that it was given, so that no answer will come from there. */
static bool is_drained(const struct pool *pool)
{
    EACH_POINTER (const struct thread, worker, pool->workers)
        if (is_live(worker) && !sleeps_on_queue(pool, worker))
            return false;
    return true;
}

static void mark_stuck(struct search *search)
{
    guint thread_count = search->profile->threads->len;
    g_autofree bool *has_hope = g_new0(bool, thread_count);
    EACH_VALUE (const struct submission, submission, search->submissions)
        if (!search->dead[submission->pool->index] && !is_drained(submission->pool))
            has_hope[submission->thread->index] = true;

    g_autoptr(GArray) stuck = g_array_new(false, false, sizeof(uint32_t));
    EACH_VALUE (const struct submission, submission, search->submissions)
        if (search->dead[submission->pool->index] && !has_hope[submission->thread->index])
            g_array_append_val(stuck, submission->thread->index);
    digraph_add_ancestors(search->waits->certain, stuck);
    for (guint i = 0; i < thread_count; i++)
        search->stuck[i] = false;
    EACH_VALUE (const uint32_t, thread, stuck)
        search->stuck[*thread] = true;
}

static bool all_stuck(const struct search *search, const struct pool *pool,
                      const GPtrArray *threads)
{
    EACH_POINTER (const struct thread, thread, threads)
        if (is_live(thread) && (!search->stuck[thread->index] || awaits_work(search, pool, thread)))
            return false;
    return true;
}

static const struct thread *live_worker(const struct pool *pool)
{
    EACH_POINTER (const struct thread, worker, pool->workers)
        if (is_live(worker))
            return worker;
    return NULL;
}

/* Threads that sleep on the queue from another place may take work from it too. The main thread on
 * a condition, from a line of its own, more likely waits for all work to be done. */
static bool other_takers_stuck(const struct search *search, const struct pool *pool)
{
    for (const struct pool *other = pools_on(search->pools, pool->process, pool->queue); other;
         other = other->same_queue) {
        const struct thread *first = other->workers->pdata[0];
        bool only_listens = other->workers->len == 1 && first->tid == pool->process->pid &&
                            call_family(other->call) == FAMILY_CONDITION &&
                            stack_site(other->idle_at) != stack_site(pool->idle_at);
        if (!only_listens && !all_stuck(search, pool, other->workers))
            return false;
    }
    return true;
}

static bool stays_dead(const struct search *search, struct pool *pool)
{
    const struct thread *worker = live_worker(pool);
    if (!worker || !all_stuck(search, pool, pool->workers) || !other_takers_stuck(search, pool))
        return false;
    pool_add_late_workers(search->pools, pool, worker->activity.stack);
    return all_stuck(search, pool, pool->workers) && all_stuck(search, pool, pool->maybe_workers);
}

static void find_dead_pools(struct search *search)
{
    EACH_VALUE (const struct submission, submission, search->submissions)
        search->dead[submission->pool->index] = true;
    for (bool changed = true; changed;) {
        changed = false;
        mark_stuck(search);
        EACH_POINTER (struct pool, pool, search->pools->all) {
            if (search->dead[pool->index] && !stays_dead(search, pool)) {
                search->dead[pool->index] = false;
                changed = true;
            }
        }
    }
}

static uint32_t pool_node(const struct search *search, const struct pool *pool)
{
    return search->profile->threads->len + pool->index;
}

static struct digraph *dependencies(const struct search *search)
{
    struct digraph *graph = digraph_new(search->profile->threads->len + search->pools->all->len);
    EACH_VALUE (const struct submission, submission, search->submissions)
        if (search->stuck[submission->thread->index] && search->dead[submission->pool->index])
            digraph_add(graph, submission->thread->index, pool_node(search, submission->pool),
                        submission);
    EACH_VALUE (const struct arc, wait, search->waits->certain->added)
        if (search->stuck[wait->to])
            digraph_add(graph, wait->from, wait->to, NULL);
    EACH_POINTER (const struct pool, pool, search->pools->all)
        EACH_POINTER (const struct thread, worker, pool->workers)
            if (search->dead[pool->index] && is_live(worker))
                digraph_add(graph, pool_node(search, pool), worker->index, NULL);
    digraph_finish(graph);
    return graph;
}

/* ---- The finding ---- */

/* What a thread waits for within the cycle of `pool`, best that pool itself; or NULL. */
static const struct submission *submission_in_cycle(const struct search *search,
                                                    const struct thread *thread,
                                                    const struct pool *pool)
{
    const struct digraph *graph = search->graph;
    const struct submission *best = NULL;
    EACH_ARC_FROM (arc, graph, thread->index)
        if (arc->reason && graph->component[arc->to] == graph->component[pool_node(search, pool)] &&
            (!best || arc->to == pool_node(search, pool)))
            best = arc->reason;
    return best;
}

static const struct submission *first_submission(const struct search *search,
                                                 const struct pool *pool)
{
    EACH_POINTER (const struct thread, worker, pool->workers) {
        const struct submission *submission = submission_in_cycle(search, worker, pool);
        if (submission)
            return submission;
    }
    return NULL;
}

/* A thread that only may be a worker is one if it is stuck at the same place as the others. */
static void add_workers(struct finding *finding, const struct pool *pool,
                        const struct stack *waiting_at)
{
    EACH_POINTER (const struct thread, worker, pool->workers)
        finding_add_thread(finding, is_live(worker) ? worker : NULL);
    EACH_POINTER (const struct thread, thread, pool->maybe_workers)
        finding_add_thread(finding, thread->activity.stack == waiting_at ? thread : NULL);
}

static void add_victims(const struct search *search, struct finding *finding)
{
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(uint32_t));
    EACH_POINTER (const struct thread, thread, finding->threads) {
        g_array_append_val(nodes, thread->index);
        finding->harm_ns += thread->activity.for_ns;
    }
    digraph_add_ancestors(search->graph, nodes);
    const GPtrArray *threads = search->profile->threads;
    for (guint i = finding->threads->len; i < nodes->len; i++)
        if (g_array_index(nodes, uint32_t, i) < threads->len)
            finding_add_victim(finding, threads->pdata[g_array_index(nodes, uint32_t, i)]);
}

/* The pool that has the most of the finding's victims as workers, if two or more. */
static const struct pool *victim_pool(const struct search *search, const struct finding *finding)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const struct pool *best = NULL;
    guint most = 1;
    EACH_POINTER (const struct thread, victim, finding->victims) {
        const GPtrArray *own = search->pools->of_thread[victim->index];
        for (guint i = 0; own && i < own->len; i++) {
            guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, own->pdata[i])) + 1;
            g_hash_table_insert(counts, own->pdata[i], GUINT_TO_POINTER(count));
            if (count > most && !sleeps_on_queue(own->pdata[i], victim)) {
                most = count;
                best = own->pdata[i];
            }
        }
    }
    return best;
}

/* "200 workers, and 1 other thread" */
static const char *count_victims(const struct search *search, const struct finding *finding,
                                 const struct pool *pool)
{
    guint workers = 0;
    EACH_POINTER (const struct thread, victim, finding->victims)
        workers += pool_has_worker(search->pools, pool, victim);
    guint others = finding->victims->len - workers;
    return profile_printf(search->profile, "%s%s%s", COUNTED(workers, "worker", "workers"),
                          others ? ", and " : "",
                          others ? COUNTED(others, "other thread", "other threads") : "");
}

/* Adds the evidence and the node, and returns the end of the sentence. */
static const char *describe_victims(const struct search *search, struct finding *finding,
                                    const struct pool *cause)
{
    struct profile *profile = search->profile;
    if (finding->victims->len == 0)
        return "";
    const struct pool *pool = victim_pool(search, finding);
    const struct thread *victim = finding->victims->pdata[0];
    for (guint i = 0; pool && !pool_has_worker(search->pools, pool, victim); i++)
        victim = finding->victims->pdata[i];
    const char *count =
        profile_intern(profile, COUNTED(finding->victims->len, "thread", "threads"));
    const char *name = pool ? pool_phrase(profile, pool, cause) : count;
    finding_add_evidence(finding, profile_printf(profile, "%s waits too, as a victim", name),
                         victim->activity.stack);
    const char *size = pool ? count_victims(search, finding, pool) : NULL;
    uint32_t node = finding_add_node(finding, (struct graph_node){NODE_POOL, name, size, true});
    finding_add_edge(finding, (struct graph_edge){node, 0, "waits for", victim->activity.stack});
    const char *stuck = phrase_victims(profile, finding, "it");
    return pool ? profile_printf(profile, "%s, among them %s", stuck, name) : stuck;
}

static void describe_cause(const struct search *search, struct finding *finding, const char *name,
                           const struct submission *first)
{
    struct profile *profile = search->profile;
    const struct stack *waiting_at = first->thread->activity.stack;
    finding_add_evidence(finding, "a worker waits for the result", waiting_at);
    finding_add_evidence(finding, "it submitted the work", first->stack);
    EACH_POINTER (const struct thread, worker, finding->threads) {
        bool for_lock = call_family(worker->activity.call) == FAMILY_LOCK;
        finding_add_lock(finding, for_lock ? worker->activity.lock : NULL);
        add_new_evidence(finding, "another worker waits", worker->activity.stack);
    }
    finding_add_evidence(finding, "the pool was started", first->thread->created_at);

    const char *size = profile_intern(profile, COUNTED(finding->threads->len, "worker", "workers"));
    uint32_t pool = finding_add_node(finding, (struct graph_node){NODE_POOL, name, size, false});
    uint32_t work =
        finding_add_node(finding, (struct graph_node){NODE_WORK, "queued work",
                                                      stack_site_text(first->stack), false});
    finding_add_edge(finding, (struct graph_edge){pool, work, "waits for", waiting_at});
    finding_add_edge(finding, (struct graph_edge){work, pool, "needs a worker of", first->stack});
}

/* Both lines are best given in the task that has them, not inside the pool's own functions. */
static const char *describe_lines(struct profile *profile, const struct pool *pool,
                                  const struct submission *submission)
{
    const struct stack *waiting_at = submission->thread->activity.stack;
    struct task_lines lines = submission_task_lines(submission->stack, waiting_at, pool->idle_at);
    if (lines.wait == lines.submit && lines.wait)
        return profile_printf(profile, "submitted and awaited in %s", lines.wait->text);
    if (lines.wait)
        return profile_printf(profile, "submitted in %s and awaited in %s", lines.submit->text,
                              lines.wait->text);
    const char *awaited = phrase_site_and_caller(profile, waiting_at);
    if (submission->stack->depth == 0)
        return profile_printf(profile, "awaited in %s", awaited);
    return profile_printf(profile, "submitted in %s and awaited in %s",
                          stack_site_text(submission->stack), awaited);
}

static void report(struct search *search, const struct pool *pool, const struct submission *first)
{
    struct profile *profile = search->profile;
    const struct stack *waiting_at = first->thread->activity.stack;
    const char *id = profile_id(profile, finding_kind_name(FINDING_POOL_STARVATION),
                                profile_chain(profile, waiting_at), NULL);
    struct finding *finding = finding_add(profile, FINDING_POOL_STARVATION, id);
    add_workers(finding, pool, waiting_at);
    add_victims(search, finding);
    const char *name = pool_phrase(profile, pool, victim_pool(search, finding));
    describe_cause(search, finding, name, first);

    const char *who = finding->threads->len == 1
                          ? profile_printf(profile, "The only worker of %s waits", name)
                          : profile_printf(profile, "All %s workers of %s wait",
                                           COUNT(finding->threads->len), name);
    const char *why = first->pool == pool
                          ? "that only this pool can run"
                          : profile_printf(profile, "in %s, which in turn waits for this pool",
                                           pool_phrase(profile, first->pool, pool));
    finding->message = profile_printf(profile, "%s for work %s, %s%s.", who, why,
                                      describe_lines(profile, pool, first),
                                      describe_victims(search, finding, pool));
    finding->fix = "Give the child tasks a separate pool, or run them in the parent's own thread, "
                   "so that no task waits for work that is queued behind it. More workers only "
                   "postpone the hang.";
}

/* How many of the pool's workers wait for the pool itself. */
static guint self_waits(const struct search *search, const struct pool *pool)
{
    guint count = 0;
    EACH_POINTER (const struct thread, worker, pool->workers) {
        const struct submission *submission = submission_in_cycle(search, worker, pool);
        count += submission && submission->pool == pool;
    }
    return count;
}

/* A worker with a queue to itself, among others like it, can have its work stolen. */
static bool is_one_of_many(const struct pools *pools, const struct pool *pool)
{
    const struct thread *worker = pool->workers->pdata[0];
    EACH_POINTER (const struct pool, other, pools->all) {
        const struct thread *rival = other->workers->pdata[0];
        if (rival != worker && other->process == pool->process && pools_share_loop(other, pool) &&
            threads_started_alike(rival, worker))
            return true;
    }
    return false;
}

static bool can_be_cause(const struct search *search, const struct pool *pool)
{
    if (!search->dead[pool->index] || !first_submission(search, pool))
        return false;
    if (pool->declared || pool->workers->len + pool->maybe_workers->len > 1)
        return true;
    return self_waits(search, pool) > 0 && !is_one_of_many(search->pools, pool);
}

static int compare_causes(const void *first, const void *second, void *search)
{
    const struct pool *a = *(void *const *)first, *b = *(void *const *)second;
    int64_t order = (int64_t)self_waits(search, b) - self_waits(search, a);
    if (order == 0)
        order = (int64_t)b->workers->len - a->workers->len;
    return (order > 0) - (order < 0);
}

/* One finding for each cycle, about the pool that is most plainly at its centre. */
static void report_causes(struct search *search)
{
    g_autoptr(GPtrArray) causes = g_ptr_array_new();
    EACH_POINTER (struct pool, pool, search->pools->all)
        if (can_be_cause(search, pool))
            g_ptr_array_add(causes, pool);
    g_ptr_array_sort_with_data(causes, compare_causes, search);
    g_autoptr(GHashTable) cycles = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct pool, pool, causes)
        if (g_hash_table_add(cycles,
                             GUINT_TO_POINTER(search->graph->component[pool_node(search, pool)])))
            report(search, pool, first_submission(search, pool));
}

void detect_starved_pools(struct profile *profile)
{
    g_autoptr(Pools) pools = pools_find(profile);
    g_autoptr(GArray) submissions = submissions_find(pools);
    if (submissions->len == 0)
        return;
    g_autoptr(WaitGraph) waits = wait_graph_new(profile);
    g_autofree bool *dead = g_new0(bool, pools->all->len);
    g_autofree bool *stuck = g_new0(bool, profile->threads->len);
    g_autofree bool *result_on_queue = g_new0(bool, profile->threads->len);
    EACH_VALUE (const struct submission, submission, submissions)
        result_on_queue[submission->thread->index] |=
            !submission->pool->declared && sleeps_on_queue(submission->pool, submission->thread);
    struct search search = {profile, pools, waits, submissions, dead, stuck, result_on_queue, NULL};
    find_dead_pools(&search);
    g_autoptr(Digraph) graph = dependencies(&search);
    search.graph = graph;
    report_causes(&search);
}
