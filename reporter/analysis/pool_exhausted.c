/* `pool-exhausted`: every worker of a pool was blocked at once, so no new work could start. */
#include "analysis/detectors.h"
#include "analysis/phrases.h"
#include "analysis/pools.h"
#include "analysis/sleep_locks.h"
#include "profile/words.h"
#include "symbols/bisect.h"

enum { MIN_STRETCH_NS = 100 * 1000 * 1000, SHOWN_CAUSES = 3 };

/* A wait, or a block that is not for want of work. */
struct delay {
    uint64_t start_ns, end_ns;
    const struct stack *stack;
    const struct lock *lock; /* that it waited for, or NULL */
    const char *peer;
    enum call call;
};

/* What is known of one thread. */
struct worker {
    struct pool *home; /* the pool on whose queue it idles, or NULL */
    bool hung;         /* an error finding explains its present state */
    bool has_blocked;
    GArray *delays; /* struct delay; NULL if it has none */
};

struct stretch {
    uint64_t start_ns, end_ns;
};

struct change {
    uint64_t time_ns;
    int8_t workers; /* in the number that exist */
    int8_t free;    /* in the number that are not blocked, maybe-workers too */
};

struct cause {
    const struct delay *example;
    uint64_t total_ns;
};

/* ---- The threads' delays ---- */

static void add_delay(struct worker *worker, uint16_t flags, struct delay delay)
{
    if (flags & EVENT_UNFINISHED && worker->hung)
        return;
    if (!worker->delays)
        worker->delays = g_array_new(false, false, sizeof(struct delay));
    g_array_append_val(worker->delays, delay);
}

static void find_homes(const struct pools *pools, struct worker *workers)
{
    EACH_POINTER (struct pool, pool, pools->all)
        EACH_POINTER (const struct thread, thread, pool->workers)
            if (pool->declared)
                workers[thread->index].home = pool;
    EACH_VALUE (const struct block_event, block, pools->profile->block_events) {
        struct worker *worker = &workers[block->thread->index];
        bool awaits_work = block->idle || (!worker->has_blocked && block_was_handed_work(block));
        worker->has_blocked = true;
        if (!awaits_work || worker->home || !call_awaits_waker(block->call))
            continue;
        for (struct pool *pool = pools_on(pools, block->thread->process, block->object); pool;
             pool = pool->same_queue)
            if (pool->workers->len > 1 && pool_has_worker(pools, pool, block->thread))
                worker->home = pool;
    }
}

static void find_hung(const struct profile *profile, struct worker *workers)
{
    EACH_POINTER (const struct finding, finding, profile->findings) {
        if (!finding_is_hang(finding))
            continue;
        EACH_POINTER (const struct thread, thread, finding->threads)
            workers[thread->index].hung = true;
        EACH_POINTER (const struct thread, thread, finding->victims)
            workers[thread->index].hung = true;
    }
}

static void find_delays(const struct profile *profile, struct worker *workers)
{
    EACH_VALUE (const struct wait_event, wait, profile->wait_events)
        /* The wait for a condition's mutex lies inside the block, as a carrier's does. */
        if (!(wait->flags & (EVENT_REACQUIRE | EVENT_CARRIER)) && wait->lock->kind != LOCK_SPIN)
            add_delay(&workers[wait->thread->index], wait->flags,
                      (struct delay){wait->start_ns, wait->start_ns + wait->duration_ns,
                                     wait->stack, wait->lock, NULL, wait->call});
    EACH_VALUE (const struct block_event, block, profile->block_events) {
        struct worker *worker = &workers[block->thread->index];
        if (!block->idle && !(worker->home && worker->home->queue == block->object))
            add_delay(worker, block->flags,
                      (struct delay){block->start_ns, block->start_ns + block->duration_ns,
                                     block->stack, NULL, block->peer, block->call});
    }
}

/* ---- When all were blocked ---- */

static void add_span(GArray *changes, uint64_t start_ns, uint64_t end_ns, int workers, int free)
{
    struct change pair[] = {{start_ns, workers, free}, {end_ns, -workers, -free}};
    g_array_append_vals(changes, pair, 2);
}

static void add_changes(GArray *changes, const struct worker *workers, const GPtrArray *threads,
                        int counts_as)
{
    EACH_POINTER (const struct thread, thread, threads) {
        add_span(changes, thread->started_ns, thread->ended_ns, counts_as, 1);
        const GArray *delays = workers[thread->index].delays;
        for (guint i = 0; delays && i < delays->len; i++) {
            const struct delay *delay = &g_array_index(delays, struct delay, i);
            add_span(changes, delay->start_ns, delay->end_ns, 0, -1);
        }
    }
}

static int compare_changes(const void *first, const void *second)
{
    const struct change *a = first, *b = second;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* The long stretches in which the pool had its full size and no free worker. Returns that size. */
static int find_stretches(const struct pool *pool, const struct worker *workers, GArray *stretches)
{
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(struct change));
    add_changes(changes, workers, pool->workers, 1);
    if (pool->maybe_workers)
        add_changes(changes, workers, pool->maybe_workers, 0);
    g_array_sort(changes, compare_changes);

    int size = 0, present = 0, free = 0;
    uint64_t since_ns = 0;
    g_array_set_size(stretches, 0);
    EACH_VALUE (const struct change, change, changes) {
        struct stretch stretch = {since_ns, change->time_ns};
        if (present == size && size > 1 && free <= 0 && stretch.end_ns - since_ns >= MIN_STRETCH_NS)
            g_array_append_val(stretches, stretch);
        since_ns = change->time_ns;
        present += change->workers;
        free += change->free;
        /* A pool that grew later was not at its limit before. */
        if (present > size) {
            size = present;
            g_array_set_size(stretches, 0);
        }
    }
    return size;
}

/* ---- On what ---- */

/* A stretch ends at any worker's next change, so a delay covers whole stretches or none. `sums`
 * has the length of all stretches before each. */
static uint64_t time_before(const GArray *stretches, const uint64_t *sums, uint64_t time_ns)
{
    return sums[BISECT(stretches->len, i,
                       g_array_index(stretches, struct stretch, i).end_ns <= time_ns)];
}

static int compare_causes(const void *first, const void *second)
{
    const struct cause *a = first, *b = second;
    return (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns);
}

/* By stack, worst first. */
static GArray *find_causes(const struct pool *pool, const struct worker *workers,
                           const GArray *stretches)
{
    g_autofree uint64_t *sums = g_new0(uint64_t, stretches->len + 1);
    for (guint i = 0; i < stretches->len; i++) {
        const struct stretch *stretch = &g_array_index(stretches, struct stretch, i);
        sums[i + 1] = sums[i] + stretch->end_ns - stretch->start_ns;
    }
    GArray *causes = g_array_new(false, true, sizeof(struct cause));
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct thread, thread, pool->workers) {
        const GArray *delays = workers[thread->index].delays;
        for (guint i = 0; delays && i < delays->len; i++) {
            const struct delay *delay = &g_array_index(delays, struct delay, i);
            struct cause cause = {delay, time_before(stretches, sums, delay->end_ns) -
                                             time_before(stretches, sums, delay->start_ns)};
            guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, delay->stack));
            if (position) {
                g_array_index(causes, struct cause, position - 1).total_ns += cause.total_ns;
            } else if (cause.total_ns > 0) {
                g_array_append_val(causes, cause);
                g_hash_table_insert(positions, (void *)delay->stack, GUINT_TO_POINTER(causes->len));
            }
        }
    }
    g_array_sort(causes, compare_causes);
    return causes;
}

/* "in recv() on 127.0.0.1:3306" */
static const char *what(struct profile *profile, const struct delay *delay)
{
    if (delay->lock)
        return profile_printf(profile, "waiting for %s", delay->lock->name);
    return profile_printf(profile, "in %s()%s%s", call_name(delay->call), delay->peer ? " on " : "",
                          delay->peer ? delay->peer : "");
}

static const char *fix_for(struct profile *profile, const struct delay *delay)
{
    const char *where = stack_site_text(delay->stack);
    if (delay->lock)
        return profile_printf(profile,
                              "Shorten the holds of %s. More workers would only queue for it too.",
                              delay->lock->name);
    return profile_printf(profile,
                          "Give the tasks that block in %s a pool of their own, or cap how many "
                          "run at once, and put a timeout on that call.",
                          where);
}

static void report(struct profile *profile, const struct pool *pool, const struct worker *workers,
                   const GArray *stretches, int size)
{
    g_autoptr(GArray) causes = find_causes(pool, workers, stretches);
    if (causes->len == 0)
        return;
    uint64_t total_ns = 0, longest_ns = 0;
    EACH_VALUE (const struct stretch, stretch, stretches) {
        total_ns += stretch->end_ns - stretch->start_ns;
        longest_ns = MAX(longest_ns, stretch->end_ns - stretch->start_ns);
    }
    const struct delay *worst = g_array_index(causes, struct cause, 0).example;
    const char *id = profile_id(profile, finding_kind_name(FINDING_POOL_EXHAUSTED), pool->chain,
                                profile_chain(profile, worst->stack), NULL);
    struct finding *finding = finding_add(profile, FINDING_POOL_EXHAUSTED, id);
    finding->harm_ns = total_ns * size;
    EACH_POINTER (const struct thread, thread, pool->workers)
        finding_add_thread(finding, thread);
    for (guint i = 0; i < causes->len && i < SHOWN_CAUSES; i++) {
        const struct cause *cause = &g_array_index(causes, struct cause, i);
        finding_add_lock(finding, cause->example->lock);
        finding_add_evidence(finding,
                             profile_printf(profile, "%s of that time %s",
                                            SHARE(cause->total_ns, finding->harm_ns),
                                            what(profile, cause->example)),
                             cause->example->stack);
    }
    const char *repeats = stretches->len == 1
                              ? ""
                              : profile_printf(profile, " (%s times, longest %s)",
                                               COUNT(stretches->len), DURATION(longest_ns));
    finding->message =
        profile_printf(profile, "All %s workers of %s were blocked at once for %s%s, %s%s in %s.",
                       COUNT(size), pool_phrase(profile, pool, NULL), DURATION(total_ns), repeats,
                       causes->len > 1 ? "mostly " : "", what(profile, worst),
                       phrase_site_and_caller(profile, worst->stack));
    finding->fix = ((const struct thread *)pool->workers->pdata[0])->is_carrier
                       ? "Its workers are the carriers: fix the pins that keep them."
                       : fix_for(profile, worst);
}

static const struct stack *task_stack(const struct pool *pool, const struct worker *workers)
{
    EACH_POINTER (const struct thread, thread, pool->workers)
        if (workers[thread->index].delays)
            return g_array_index(workers[thread->index].delays, struct delay, 0).stack;
    return pool->idle_at;
}

static void check_pool(struct pools *pools, struct pool *pool, const struct worker *workers)
{
    g_autoptr(GArray) stretches = g_array_new(false, false, sizeof(struct stretch));
    find_stretches(pool, workers, stretches);
    if (stretches->len == 0)
        return;
    pool_add_late_workers(pools, pool, task_stack(pool, workers));
    int size = find_stretches(pool, workers, stretches);
    report(pools->profile, pool, workers, stretches, size);
}

void detect_exhausted_pools(struct profile *profile)
{
    g_autoptr(Pools) pools = pools_find(profile);
    g_autofree struct worker *workers = g_new0(struct worker, profile->threads->len);
    find_homes(pools, workers);
    g_autoptr(GPtrArray) homes = g_ptr_array_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < profile->threads->len; i++)
        if (workers[i].home && g_hash_table_add(listed, workers[i].home) &&
            !pool_is_a_lock(workers[i].home))
            g_ptr_array_add(homes, workers[i].home);
    if (homes->len == 0)
        return;
    find_hung(profile, workers);
    find_delays(profile, workers);
    EACH_POINTER (struct pool, pool, homes)
        check_pool(pools, pool, workers);
    for (guint i = 0; i < profile->threads->len; i++)
        g_clear_pointer(&workers[i].delays, g_array_unref);
}
