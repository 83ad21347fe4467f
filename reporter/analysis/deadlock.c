/* `deadlock`: threads that wait for each other in a cycle, or one that waits for itself. */
#include "analysis/detectors.h"
#include "analysis/phrases.h"
#include "analysis/wait_graph.h"
#include "profile/words.h"

/* Longer cycles are summed up, not spelled out. */
enum { MAX_SPELLED_OUT = 3 };

static bool is_for_lock(const struct blocker *step)
{
    return step->kind != BLOCKER_JOINED && step->kind != BLOCKER_CHILD;
}

static const char *cycle_id(struct profile *profile, const GPtrArray *cycle)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    EACH_POINTER (const struct blocker, step, cycle) {
        const struct activity *activity = &step->waiter->activity;
        g_ptr_array_add(parts, (char *)profile_chain(profile, activity->stack));
        if (is_for_lock(step))
            g_ptr_array_add(parts, (char *)activity->lock->id);
    }
    return id_of_set(profile, FINDING_DEADLOCK, parts);
}

/* "waits for order_lock" */
static const char *wish(struct profile *profile, const struct blocker *step)
{
    const struct activity *activity = &step->waiter->activity;
    if (step->kind == BLOCKER_JOINED)
        return profile_printf(profile, "joins %s", phrase_thread(profile, step->thread));
    if (step->kind == BLOCKER_CHILD)
        return profile_printf(profile, "waits for its child %u", step->thread->process->pid);
    if (step->kind == BLOCKER_MUTEX)
        return profile_printf(profile, "needs %s to leave its condition wait",
                              activity->lock->name);
    if (step->kind == BLOCKER_WRITER)
        return profile_printf(profile, "waits behind a writer to read %s", activity->lock->name);
    if (step->held->flags & LOG_HOLD_READ)
        return profile_printf(profile, "waits to write %s", activity->lock->name);
    return profile_printf(profile, "waits for %s", activity->lock->name);
}

/* `before` is the step that waits for this step's thread. */
static const char *clause(struct profile *profile, const struct blocker *before,
                          const struct blocker *step)
{
    const char *who = phrase_thread(profile, step->waiter);
    const char *where = stack_site_text(step->waiter->activity.stack);
    const struct held *held = before->held;
    if (!held)
        return profile_printf(profile, "%s %s in %s", who, wish(profile, step), where);
    if (step->kind == BLOCKER_HOLDER && held->lock == step->held->lock)
        return profile_printf(profile, "%s holds one lock of %s and waits for another in %s", who,
                              held->lock->name, where);
    return profile_printf(profile, "%s %s %s and %s in %s", who,
                          held->flags & LOG_HOLD_READ ? "reads" : "holds", held->lock->name,
                          wish(profile, step), where);
}

static const struct blocker *step_before(const GPtrArray *cycle, guint i)
{
    return cycle->pdata[(i + cycle->len - 1) % cycle->len];
}

static const char *cycle_cause(struct profile *profile, const GPtrArray *cycle)
{
    if (cycle->len > MAX_SPELLED_OUT)
        return profile_printf(profile, "%s threads wait for each other in a cycle: for one, %s",
                              COUNT(cycle->len),
                              clause(profile, step_before(cycle, 0), cycle->pdata[0]));
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%u threads wait for each other: ", cycle->len);
    for (guint i = 0; i < cycle->len; i++) {
        if (i > 0)
            g_string_append(text, i + 1 < cycle->len ? ", " : ", while ");
        g_string_append(text, clause(profile, step_before(cycle, i), cycle->pdata[i]));
    }
    return profile_intern(profile, text->str);
}

static const char *self_cause(struct profile *profile, const struct blocker *step)
{
    const char *who = phrase_thread(profile, step->waiter), *lock = step->held->lock->name;
    const char *where = stack_site_text(step->waiter->activity.stack);
    const char *taken = stack_site_text(step->held->acquired_at);
    if (step->held->flags & LOG_HOLD_READ)
        return profile_printf(profile,
                              "Thread %s waits for itself: it asks to write %s in %s, but still "
                              "has the read lock that it took in %s",
                              who, lock, where, taken);
    return profile_printf(
        profile, "Thread %s waits for itself: it asks for %s in %s, but has held it since %s", who,
        lock, where, taken);
}

static const char *self_fix(struct profile *profile, const struct blocker *step)
{
    if (step->held->flags & LOG_HOLD_READ)
        return profile_printf(profile,
                              "A read lock cannot be upgraded. Take the write lock from the start "
                              "in %s, or let go of the read lock first and check the data again.",
                              stack_site_text(step->held->acquired_at));
    return profile_printf(profile,
                          "Release %s before reaching %s, or call a variant there that expects the "
                          "lock to be held. Look for an early return that skips the unlock.",
                          step->held->lock->name, stack_site_text(step->waiter->activity.stack));
}

static const char *cycle_fix(struct profile *profile, const GPtrArray *cycle)
{
    bool only_holders = true;
    for (guint i = 0; i < cycle->len; i++) {
        const struct blocker *step = cycle->pdata[i];
        const struct held *held = step_before(cycle, i)->held;
        const char *where = stack_site_text(step->waiter->activity.stack);
        only_holders &= step->held != NULL;
        if (step->kind == BLOCKER_WRITER)
            return profile_printf(profile,
                                  "A waiting writer keeps new readers out. Do not ask to read %s "
                                  "in %s while holding it, or a lock that its readers need.",
                                  step->waiter->activity.lock->name, where);
        if (!is_for_lock(step) && held)
            return profile_printf(profile, "Release %s before waiting for the %s to end in %s.",
                                  held->lock->name,
                                  step->kind == BLOCKER_JOINED ? "thread" : "child", where);
    }
    if (!only_holders)
        return "Let one thread, which none of them waits for, join the others.";
    const struct blocker *step = cycle->pdata[0];
    return phrase_order_fix(profile, step_before(cycle, 0)->held->lock, step->held->lock,
                            step->waiter->activity.stack);
}

static void add_evidence(struct profile *profile, struct finding *finding, const GPtrArray *cycle)
{
    for (guint i = 0; i < cycle->len; i++) {
        const struct blocker *step = cycle->pdata[i];
        const struct held *held = step_before(cycle, i)->held;
        const char *who = phrase_thread(profile, step->waiter);
        add_new_evidence(finding, profile_printf(profile, "%s %s", who, wish(profile, step)),
                         step->waiter->activity.stack);
        if (held)
            add_new_evidence(finding, profile_printf(profile, "%s took %s", who, held->lock->name),
                             held->acquired_at);
    }
}

static void add_diagram(struct profile *profile, struct finding *finding, const GPtrArray *cycle)
{
    /* Thread i of the cycle is node i. */
    EACH_POINTER (const struct blocker, step, cycle)
        finding_add_node(finding,
                         (struct graph_node){NODE_THREAD, phrase_thread(profile, step->waiter),
                                             stack_site_text(step->waiter->activity.stack), false});
    for (guint i = 0; i < cycle->len; i++) {
        const struct blocker *step = cycle->pdata[i];
        const struct activity *activity = &step->waiter->activity;
        uint32_t next = (i + 1) % cycle->len;
        if (!step->held) {
            const char *label = step->kind == BLOCKER_WRITER ? "queues behind" : "waits to end";
            finding_add_edge(finding, (struct graph_edge){i, next, label, activity->stack});
            continue;
        }
        uint32_t lock = finding_add_node(
            finding, (struct graph_node){NODE_LOCK, activity->lock->name, NULL, false});
        finding_add_edge(finding, (struct graph_edge){i, lock, "waits for", activity->stack});
        finding_add_edge(finding,
                         (struct graph_edge){lock, next, "held by", step->held->acquired_at});
    }
}

/* The first victim is one that waits for a thread of the cycle itself. */
static void add_victims_node(struct profile *profile, const struct wait_graph *graph,
                             struct finding *finding)
{
    const struct thread *victim = finding->victims->pdata[0];
    EACH_BLOCKER (blocker, graph, victim) {
        guint position = 0;
        if (!g_ptr_array_find(finding->threads, blocker->thread, &position))
            continue;
        const char *label =
            profile_intern(profile, COUNTED(finding->victims->len, "more thread", "more threads"));
        uint32_t node =
            finding_add_node(finding, (struct graph_node){NODE_POOL, label, NULL, true});
        finding_add_edge(
            finding, (struct graph_edge){node, position, "stuck behind", victim->activity.stack});
        return;
    }
}

static void report(struct profile *profile, const struct wait_graph *graph, const GPtrArray *cycle)
{
    struct finding *finding = finding_add(profile, FINDING_DEADLOCK, cycle_id(profile, cycle));
    EACH_POINTER (const struct blocker, step, cycle) {
        finding_add_thread(finding, step->waiter);
        finding_add_lock(finding, is_for_lock(step) ? step->waiter->activity.lock : NULL);
        finding->harm_ns += step->waiter->activity.for_ns;
    }
    wait_graph_add_victims(graph, finding->threads, finding);

    const struct blocker *first = cycle->pdata[0];
    bool alone = cycle->len == 1;
    finding->message = profile_printf(
        profile, "%s%s.", alone ? self_cause(profile, first) : cycle_cause(profile, cycle),
        phrase_victims(profile, finding, alone ? "it" : "them"));
    finding->fix = alone ? self_fix(profile, first) : cycle_fix(profile, cycle);
    add_evidence(profile, finding, cycle);
    add_diagram(profile, finding, cycle);
    if (finding->victims->len > 0)
        add_victims_node(profile, graph, finding);
}

static bool waits_for_itself(const struct digraph *waits, uint32_t thread)
{
    EACH_ARC_FROM (arc, waits, thread)
        if (arc->to == thread)
            return true;
    return false;
}

void detect_deadlocks(struct profile *profile)
{
    g_autoptr(WaitGraph) graph = wait_graph_new(profile);
    const struct digraph *waits = graph->certain;
    g_autofree bool *reported = g_new0(bool, waits->node_count);
    /* One finding for each knot of threads. If one of them waits for itself, that is the cause. */
    bool (*const tests[])(const struct digraph *, uint32_t) = {waits_for_itself,
                                                               digraph_is_on_cycle};
    for (size_t test = 0; test < G_N_ELEMENTS(tests); test++) {
        for (uint32_t thread = 0; thread < waits->node_count; thread++) {
            if (reported[waits->component[thread]] || !tests[test](waits, thread))
                continue;
            reported[waits->component[thread]] = true;
            g_autoptr(GPtrArray) cycle = digraph_shortest_cycle(waits, thread);
            for (guint i = 0; i < cycle->len; i++)
                cycle->pdata[i] = (void *)((const struct arc *)cycle->pdata[i])->reason;
            report(profile, graph, cycle);
        }
    }
}
