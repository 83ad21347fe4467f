#include "analysis/wait_graph.h"

struct holding {
    const struct thread *thread;
    const struct held *held;
};

/* The present state of one lock. */
struct occupancy {
    GArray *holdings; /* struct holding */
    const struct thread *first_writer;
};

struct builder {
    struct wait_graph *graph;
    GHashTable *occupancies; /* by instance */
    GHashTable *passed_locks;
    GHashTable *by_handle; /* a set of threads, by process and handle */
    GHashTable *children;  /* by parent's pid: GPtrArray of struct process */
};

bool thread_has_settled(const struct thread *thread)
{
    return thread->state == THREAD_ALIVE && thread->activity.call != CALL_NONE &&
           (thread->process->state != PROCESS_RUNNING || thread->activity.for_ns >= SETTLED_NS);
}

static bool process_is_gone_for(const struct process *process, const struct thread *observer)
{
    const struct process *other = observer->process;
    if (process == other || process->state == PROCESS_RUNNING)
        return false;
    if (process->state == PROCESS_EXITED || other->state != PROCESS_KILLED)
        return process->ended_ns < other->ended_ns;
    /* The processes of a run are killed one by one, so a slightly earlier death means nothing. */
    return !process->end_is_estimate && process->ended_ns + SETTLED_NS < other->ended_ns;
}

bool thread_is_gone_for(const struct thread *thread, const struct thread *observer)
{
    return thread->state == THREAD_ENDED || process_is_gone_for(thread->process, observer);
}

GHashTable *locks_passed_between_threads(const struct profile *profile)
{
    GHashTable *locks = g_hash_table_new(NULL, NULL);
    EACH_VALUE (const struct misuse_event, event, profile->misuse_events)
        if (event->misuse == LOG_UNLOCK_FOREIGN)
            g_hash_table_add(locks, event->lock);
    return locks;
}

/* ---- Indexes ---- */

static void occupancy_free(void *data)
{
    struct occupancy *occupancy = data;
    g_array_unref(occupancy->holdings);
    g_free(occupancy);
}

static struct occupancy *occupancy_of(struct builder *builder, lock_instance instance)
{
    struct occupancy *found = g_hash_table_lookup(builder->occupancies, GUINT_TO_POINTER(instance));
    if (!found) {
        found = g_new0(struct occupancy, 1);
        found->holdings = g_array_new(false, false, sizeof(struct holding));
        g_hash_table_insert(builder->occupancies, GUINT_TO_POINTER(instance), found);
    }
    return found;
}

static bool waits_for_lock(const struct thread *thread)
{
    return thread->state == THREAD_ALIVE && call_family(thread->activity.call) == FAMILY_LOCK &&
           thread->activity.lock && thread->activity.instance;
}

static guint hash_handle(gconstpointer data)
{
    const struct thread *thread = data;
    return (guint)(thread->handle >> 12 ^ thread->handle) + thread->process->index;
}

static gboolean handles_equal(gconstpointer first, gconstpointer second)
{
    const struct thread *a = first, *b = second;
    return a->process == b->process && a->handle == b->handle;
}

static void index_thread(struct builder *builder, const struct thread *thread)
{
    for (uint32_t i = 0; i < thread->held_count; i++) {
        struct holding holding = {thread, &thread->held[i]};
        g_array_append_val(occupancy_of(builder, holding.held->instance)->holdings, holding);
    }
    if (waits_for_lock(thread) && !(thread->activity.flags & LOG_READ)) {
        struct occupancy *occupancy = occupancy_of(builder, thread->activity.instance);
        const struct thread *first = occupancy->first_writer;
        if (!first || thread->activity.since_ns < first->activity.since_ns)
            occupancy->first_writer = thread;
    }
    if (thread->state == THREAD_ALIVE)
        g_hash_table_add(builder->by_handle, (void *)thread);
}

static void index_process(struct builder *builder, const struct process *process)
{
    if (process->state == PROCESS_EXITED)
        return;
    void *parent = GUINT_TO_POINTER(process->parent_pid);
    if (!g_hash_table_contains(builder->children, parent))
        g_hash_table_insert(builder->children, parent, g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(builder->children, parent), (void *)process);
}

/* ---- Locks ---- */

static void add_blocker(struct builder *builder, struct blocker blocker)
{
    /* A timeout ends a condition wait, but not the wait for its mutex. */
    if (blocker.kind != BLOCKER_MUTEX && blocker.waiter->activity.flags & LOG_TIMED)
        blocker.certain = false;
    blocker.certain &= thread_has_settled(blocker.waiter);
    g_array_append_val(builder->graph->blockers, blocker);
}

static bool has_living_sibling(const struct thread *thread)
{
    EACH_POINTER (const struct thread, other, thread->process->threads)
        if (other != thread && other->state != THREAD_ENDED &&
            other->created_at == thread->created_at)
            return true;
    return false;
}

/* A file lock belongs to an open file or to a process, and outlives the thread that took it. */
static bool file_lock_blocks(const struct thread *waiter, const struct holding *holding)
{
    const struct thread *holder = holding->thread;
    if (process_is_gone_for(holder->process, waiter))
        return false;
    if (waiter->activity.call != CALL_FLOCK)
        return holder->process != waiter->process;
    /* flock lets go of a shared lock before it asks for an exclusive one. */
    return !(holding->held->flags & LOG_HOLD_READ && waits_for_lock(holder) &&
             holder->activity.instance == holding->held->instance);
}

static bool holder_must_release(const struct builder *builder, const struct thread *waiter,
                                const struct holding *holding)
{
    if (g_hash_table_contains(builder->passed_locks, holding->held->lock))
        return false;
    /* In a pool, the next step of the job that took a file lock may run on any worker. */
    return holding->held->lock->kind != LOCK_FILE || holding->thread != waiter ||
           !has_living_sibling(waiter);
}

static void add_holders(struct builder *builder, const struct thread *waiter,
                        enum blocker_kind kind)
{
    const struct activity *activity = &waiter->activity;
    EACH_VALUE (const struct holding, holding,
                occupancy_of(builder, activity->instance)->holdings) {
        if (activity->flags & LOG_READ && holding->held->flags & LOG_HOLD_READ)
            continue;
        if (kind == BLOCKER_MUTEX && holding->thread == waiter)
            continue;
        if (activity->lock->kind == LOCK_FILE && !file_lock_blocks(waiter, holding))
            continue;
        add_blocker(builder, (struct blocker){waiter, holding->thread, holding->held, kind,
                                              holder_must_release(builder, waiter, holding)});
    }
}

/* A lock that prefers writers keeps a reader out though only readers hold it. A reader that began
 * behind a holding writer may instead be on its way in. */
static void add_queued_writer(struct builder *builder, const struct thread *reader)
{
    const struct activity *activity = &reader->activity;
    const struct occupancy *occupancy = occupancy_of(builder, activity->instance);
    const struct thread *writer = occupancy->first_writer;
    if (writer && writer->activity.since_ns < activity->since_ns && occupancy->holdings->len > 0 &&
        activity->lock->kind != LOCK_FILE) {
        bool certain = activity->owner_tid == 0 || activity->for_ns >= SETTLED_NS;
        add_blocker(builder, (struct blocker){reader, writer, NULL, BLOCKER_WRITER, certain});
    }
}

static void add_lock_blockers(struct builder *builder, const struct thread *waiter)
{
    guint before = builder->graph->blockers->len;
    add_holders(builder, waiter, BLOCKER_HOLDER);
    if (builder->graph->blockers->len == before && waiter->activity.flags & LOG_READ)
        add_queued_writer(builder, waiter);
}

/* ---- Threads and processes ---- */

static void add_joined(struct builder *builder, const struct thread *waiter)
{
    struct thread key = {.process = waiter->process, .handle = waiter->activity.object};
    const struct thread *joined = g_hash_table_lookup(builder->by_handle, &key);
    if (joined && joined != waiter)
        add_blocker(builder, (struct blocker){waiter, joined, NULL, BLOCKER_JOINED, true});
}

static const struct thread *only_thread(const struct process *process)
{
    const struct thread *only = NULL;
    EACH_POINTER (const struct thread, thread, process->threads) {
        if (thread->state == THREAD_ENDED)
            continue;
        if (only)
            return NULL;
        only = thread;
    }
    return only;
}

/* Any of several children can end the wait, and any of a child's threads can end the child. */
static void add_child(struct builder *builder, const struct thread *waiter)
{
    const struct process *parent = waiter->process, *awaited = NULL;
    GPtrArray *children = g_hash_table_lookup(builder->children, GUINT_TO_POINTER(parent->pid));
    if (!children)
        return;
    EACH_POINTER (const struct process, child, children) {
        if (child == parent || child->run != parent->run || process_is_gone_for(child, waiter) ||
            (waiter->activity.object && waiter->activity.object != child->pid))
            continue;
        if (awaited)
            return;
        awaited = child;
    }
    const struct thread *thread = awaited ? only_thread(awaited) : NULL;
    if (thread)
        add_blocker(builder, (struct blocker){waiter, thread, NULL, BLOCKER_CHILD, true});
}

static void add_blockers(struct builder *builder, const struct thread *waiter)
{
    const struct activity *activity = &waiter->activity;
    enum call_family family = call_family(activity->call);
    if (waiter->state != THREAD_ALIVE)
        return;
    if (waits_for_lock(waiter))
        add_lock_blockers(builder, waiter);
    else if (family == FAMILY_CONDITION && activity->lock && activity->instance)
        add_holders(builder, waiter, BLOCKER_MUTEX);
    else if (family == FAMILY_JOIN)
        add_joined(builder, waiter);
    else if (family == FAMILY_CHILD)
        add_child(builder, waiter);
}

/* ---- The graph ---- */

static struct digraph *certain_waits(const struct wait_graph *graph)
{
    struct digraph *certain = digraph_new(graph->profile->threads->len);
    EACH_VALUE (const struct blocker, blocker, graph->blockers)
        if (blocker->certain && !thread_is_gone_for(blocker->thread, blocker->waiter))
            digraph_add(certain, blocker->waiter->index, blocker->thread->index, blocker);
    digraph_finish(certain);
    return certain;
}

struct wait_graph *wait_graph_new(const struct profile *profile)
{
    struct wait_graph *graph = g_new0(struct wait_graph, 1);
    graph->profile = profile;
    graph->blockers = g_array_sized_new(false, false, sizeof(struct blocker), 1);
    graph->first = g_new0(uint32_t, (size_t)profile->threads->len + 1);

    g_autoptr(GHashTable) occupancies = g_hash_table_new_full(NULL, NULL, NULL, occupancy_free);
    g_autoptr(GHashTable) passed_locks = locks_passed_between_threads(profile);
    g_autoptr(GHashTable) by_handle = g_hash_table_new(hash_handle, handles_equal);
    g_autoptr(GHashTable) children =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    struct builder builder = {graph, occupancies, passed_locks, by_handle, children};
    EACH_POINTER (const struct process, process, profile->processes)
        index_process(&builder, process);
    EACH_POINTER (const struct thread, thread, profile->threads)
        index_thread(&builder, thread);
    EACH_POINTER (const struct thread, thread, profile->threads) {
        add_blockers(&builder, thread);
        graph->first[thread->index + 1] = graph->blockers->len;
    }
    graph->certain = certain_waits(graph);
    return graph;
}

void wait_graph_free(struct wait_graph *graph)
{
    digraph_free(graph->certain);
    g_array_unref(graph->blockers);
    g_free(graph->first);
    g_free(graph);
}

const struct blocker *wait_graph_blockers(const struct wait_graph *graph, uint32_t thread_index)
{
    return &g_array_index(graph->blockers, struct blocker, graph->first[thread_index]);
}

void wait_graph_add_victims(const struct wait_graph *graph, const GPtrArray *causes,
                            struct finding *finding)
{
    g_autoptr(GArray) stuck = g_array_new(false, false, sizeof(uint32_t));
    EACH_POINTER (const struct thread, thread, causes)
        g_array_append_val(stuck, thread->index);
    digraph_add_ancestors(graph->certain, stuck);
    for (guint i = causes->len; i < stuck->len; i++)
        finding_add_victim(finding,
                           graph->profile->threads->pdata[g_array_index(stuck, uint32_t, i)]);
}
