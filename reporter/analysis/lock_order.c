/* `lock-order`: locks taken in orders that can deadlock, though they did not.
 *
 * Each lock is a node, with an arc to every lock that was asked for while it was held. A cycle
 * counts only if different threads could all be on their arcs at once. */
#include "analysis/detectors.h"
#include "analysis/phrases.h"
#include "analysis/wait_graph.h"

/* The search from one arc gives up past these, which keeps the whole linear in the arcs. */
enum { MAX_CYCLE = 8, MAX_STEPS = 1000 };

/* One thread held `first` and asked for `second`. */
struct nesting {
    const struct order_event *event;
    const struct held *first, *second;
    uint32_t from, to;
    struct nesting *same_locks; /* the next with these nodes */
};

struct search {
    struct profile *profile;
    GHashTable *nodes;    /* struct held -> 1 + its node */
    GHashTable *by_locks; /* a set of struct nesting, by nodes */
    GPtrArray *nestings;
    struct digraph *graph;
    GHashTable *reported; /* ids */
    const struct nesting *path[MAX_CYCLE];
    int steps_left;
    bool doubtful; /* this pass is for the cycles that a reused address could explain */
};

/* ---- The graph ---- */

static guint hash_lock(gconstpointer data)
{
    const struct held *held = data;
    return held->instance * 31 + (guint)held->mark;
}

static gboolean same_lock(gconstpointer first, gconstpointer second)
{
    const struct held *a = first, *b = second;
    return a->instance == b->instance && a->mark == b->mark;
}

static guint hash_ends(gconstpointer data)
{
    const struct nesting *nesting = data;
    return nesting->from * 0x9e3779b1U + nesting->to;
}

static gboolean same_ends(gconstpointer first, gconstpointer second)
{
    const struct nesting *a = first, *b = second;
    return a->from == b->from && a->to == b->to;
}

static uint32_t node_of(struct search *search, const struct held *held)
{
    guint node = GPOINTER_TO_UINT(g_hash_table_lookup(search->nodes, held));
    if (node == 0) {
        node = g_hash_table_size(search->nodes) + 1;
        g_hash_table_insert(search->nodes, (void *)held, GUINT_TO_POINTER(node));
    }
    return node - 1;
}

static void add_nesting(struct search *search, const struct order_event *event,
                        const struct held *first)
{
    const struct held *second = &event->held[event->held_count - 1];
    struct nesting *nesting = g_new(struct nesting, 1);
    *nesting = (struct nesting){
        event, first, second, node_of(search, first), node_of(search, second), NULL};
    nesting->same_locks = g_hash_table_lookup(search->by_locks, nesting);
    g_hash_table_add(search->by_locks, nesting);
    g_ptr_array_add(search->nestings, nesting);
}

/* By process: when it got a second thread. Before that, its own locks cannot deadlock. */
static uint64_t *threaded_times(const struct profile *profile)
{
    uint64_t *since_ns = g_new0(uint64_t, profile->processes->len);
    EACH_POINTER (const struct process, process, profile->processes) {
        uint64_t first_ns = UINT64_MAX;
        EACH_POINTER (const struct thread, thread, process->threads)
            if (thread->tid != process->pid)
                first_ns = MIN(first_ns, thread->started_ns);
        /* With one thread for life, only other processes can take part in its cycles. */
        since_ns[process->index] = first_ns == UINT64_MAX ? 0 : first_ns;
    }
    return since_ns;
}

static void build_graph(struct search *search)
{
    g_autoptr(GHashTable) passed_locks = locks_passed_between_threads(search->profile);
    g_autofree uint64_t *threaded_ns = threaded_times(search->profile);
    EACH_VALUE (const struct order_event, event, search->profile->order_events) {
        const struct held *last = &event->held[event->held_count - 1];
        if (event->time_ns < threaded_ns[event->thread->process->index])
            continue;
        for (const struct held *held = event->held; held < last; held++)
            if (held->instance != last->instance &&
                !g_hash_table_contains(passed_locks, held->lock))
                add_nesting(search, event, held);
    }
    search->graph = digraph_new(g_hash_table_size(search->nodes));
    EACH_POINTER (const struct nesting, nesting, search->nestings)
        digraph_add(search->graph, nesting->from, nesting->to, nesting);
    digraph_finish(search->graph);
}

/* ---- Which cycles can happen ---- */

static bool excludes(const struct held *a, const struct held *b)
{
    return !(a->flags & b->flags & LOG_HOLD_READ);
}

/* Not if they are one thread's, or under a common lock. */
static bool can_coincide(const struct order_event *a, const struct order_event *b)
{
    if (a->thread == b->thread)
        return false;
    for (uint32_t i = 0; i + 1 < a->held_count; i++)
        for (uint32_t j = 0; j + 1 < b->held_count; j++)
            if (a->held[i].instance == b->held[j].instance && excludes(&a->held[i], &b->held[j]))
                return false;
    return true;
}

static bool lives_at(const struct thread *thread, uint64_t time_ns)
{
    return thread->started_ns <= time_ns && time_ns <= thread->ended_ns;
}

/* `asker` asks for a lock that `holder` holds. If no call marks that lock's birth, its address may
 * have been two locks in turn. One piece of code that nests two such objects, which then swap
 * addresses, looks just like an inversion; so do threads that never lived together. */
static bool is_one_lock(const struct search *search, const struct nesting *asker,
                        const struct nesting *holder)
{
    if (!asker->second->lock->lifetime_unknown)
        return true;
    const struct stack *one = asker->second->acquired_at, *other = holder->second->acquired_at;
    bool same_code = stack_site(one) == stack_site(other) ||
                     profile_chain(search->profile, one) == profile_chain(search->profile, other);
    return (search->doubtful || !same_code) &&
           (lives_at(asker->event->thread, holder->event->time_ns) ||
            lives_at(holder->event->thread, asker->event->time_ns));
}

static bool would_wait(const struct search *search, const struct nesting *asker,
                       const struct nesting *holder)
{
    return excludes(asker->second, holder->first) && is_one_lock(search, asker, holder);
}

static bool can_follow(struct search *search, int length, const struct nesting *next)
{
    search->steps_left--;
    for (int i = 0; i < length; i++)
        if (search->path[i]->from == next->from ||
            !can_coincide(search->path[i]->event, next->event))
            return false;
    return would_wait(search, search->path[length - 1], next);
}

/* Extends the path of `length` nestings to a cycle of `goal`. */
static bool close_cycle(struct search *search, int length, int goal)
{
    const struct nesting *start = search->path[0], *last = search->path[length - 1];
    if (length + 1 == goal) {
        const struct nesting *back = g_hash_table_lookup(
            search->by_locks, &(struct nesting){.from = last->to, .to = start->from});
        for (; back && search->steps_left > 0; back = back->same_locks) {
            search->path[length] = back;
            if (can_follow(search, length, back) && would_wait(search, back, start))
                return true;
        }
        return false;
    }
    const uint32_t *component = search->graph->component;
    EACH_ARC_FROM (arc, search->graph, last->to) {
        if (search->steps_left-- <= 0)
            break;
        search->path[length] = arc->reason;
        if (component[arc->to] == component[start->from] && arc->to > start->from &&
            can_follow(search, length, arc->reason) && close_cycle(search, length + 1, goal))
            return true;
    }
    return false;
}

/* ---- The finding ---- */

static bool did_deadlock(const struct search *search, int length)
{
    EACH_POINTER (const struct finding, finding, search->profile->findings) {
        bool has_all = finding->kind == FINDING_DEADLOCK;
        for (int i = 0; has_all && i < length; i++)
            has_all = g_ptr_array_find(finding->locks, search->path[i]->first->lock, NULL);
        if (has_all)
            return true;
    }
    return false;
}

static const char *cycle_id(const struct search *search, int length)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (int i = 0; i < length; i++) {
        const struct held *second = search->path[i]->second;
        g_ptr_array_add(parts, (char *)second->lock->id);
        /* One row can stand for many locks, with an inversion in each of several functions. */
        const struct frame *site = stack_site(second->acquired_at);
        if (second->lock == search->path[i]->first->lock && site)
            g_ptr_array_add(parts, (char *)site->short_name);
    }
    return id_of_set(search->profile, FINDING_LOCK_ORDER, parts);
}

static void describe(struct profile *profile, struct finding *finding, GString *text,
                     const struct nesting *nesting, int length)
{
    const char *who = phrase_thread(profile, nesting->event->thread);
    const char *where = stack_site_text(nesting->second->acquired_at);
    const struct lock *first = nesting->first->lock, *second = nesting->second->lock;
    if (first != second)
        g_string_append_printf(text, "%s took %s and then %s in %s", who, first->name, second->name,
                               where);
    else if (length == 2 && finding->threads->len > 0)
        g_string_append_printf(text, "%s took the same two in the opposite order in %s", who,
                               where);
    else
        g_string_append_printf(text, "%s took two locks in %s", who, where);
    finding_add_thread(finding, nesting->event->thread);
    finding_add_lock(finding, first);
    finding_add_evidence(
        finding,
        profile_printf(profile, "%s took %s", who, first != second ? first->name : "one lock"),
        nesting->first->acquired_at);
    finding_add_evidence(
        finding, profile_printf(profile, "and then %s", first != second ? second->name : "another"),
        nesting->second->acquired_at);
}

static void report(struct search *search, int length)
{
    struct profile *profile = search->profile;
    const char *id = cycle_id(search, length);
    if (!g_hash_table_add(search->reported, (char *)id) || did_deadlock(search, length))
        return;
    struct finding *finding = finding_add(profile, FINDING_LOCK_ORDER, id);
    g_autoptr(GString) text = g_string_new("Locks were taken in orders that can deadlock: ");
    for (int i = 0; i < length; i++) {
        const struct nesting *nesting = search->path[i];
        g_string_append(text, i == 0 ? "" : i + 1 < length ? ", " : ", but ");
        describe(profile, finding, text, nesting, length);
        finding_add_node(finding,
                         (struct graph_node){NODE_LOCK, nesting->first->lock->name, NULL, false});
        finding_add_edge(finding, (struct graph_edge){i, (i + 1) % length, "held while taking",
                                                      nesting->second->acquired_at});
    }
    if (search->doubtful) {
        finding->severity = SEVERITY_NOTE;
        g_string_append(text,
                        ". It is harmless only if both were freed in between and their "
                        "addresses reused, which cannot be seen for a lock with no init call");
    }
    finding->message = profile_printf(profile, "%s.", text->str);
    const struct nesting *last = search->path[length - 1];
    finding->fix =
        phrase_order_fix(profile, last->first->lock, last->second->lock, last->second->acquired_at);
}

/* Shortest cycles first: once a knot of locks has a finding, its longer cycles add nothing. */
static void find_cycles(struct search *search, int *shortest, int longest)
{
    const uint32_t *component = search->graph->component;
    for (int goal = 2; goal <= longest; goal++) {
        EACH_POINTER (const struct nesting, start, search->nestings) {
            int *found = &shortest[component[start->from]];
            if (component[start->from] != component[start->to] || start->to < start->from ||
                (*found && *found < goal))
                continue;
            search->path[0] = start;
            search->steps_left = MAX_STEPS;
            if (close_cycle(search, 1, goal)) {
                *found = goal;
                report(search, goal);
            }
        }
    }
}

void detect_lock_orders(struct profile *profile)
{
    g_autoptr(GHashTable) nodes = g_hash_table_new(hash_lock, same_lock);
    g_autoptr(GHashTable) by_locks = g_hash_table_new(hash_ends, same_ends);
    g_autoptr(GHashTable) reported = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) nestings = g_ptr_array_new_with_free_func(g_free);
    struct search search = {profile, nodes, by_locks, nestings, .reported = reported};
    build_graph(&search);
    g_autofree int *shortest = g_new0(int, search.graph->node_count);
    find_cycles(&search, shortest, MAX_CYCLE);
    search.doubtful = true;
    find_cycles(&search, shortest, 2);
    digraph_free(search.graph);
}
