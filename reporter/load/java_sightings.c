#include "load/java_sightings.h"

#include <string.h>

#include "load/definitions.h"
#include "load/thread_list.h"
#include "load/thread_state.h"

enum { MAX_HELD = 4 * LOG_MAX_LISTED_HOLDS };

/* A virtual thread has no slot, so only its records tell whether it still waits. */
struct virtual_state {
    uint64_t sighted_ns;
    uint64_t woken_ns; /* the end of its last finished wait */
};

/* The latest news of a lock whose holder was in no known call. */
struct lock_state {
    struct thread *holder;
    struct held held;
    uint64_t sighted_ns;
    uint64_t recorded_until_ns; /* the end of its last finished hold */
};

struct java_sightings {
    struct process_loader *loader;
    GHashTable *virtual_threads; /* struct thread -> struct virtual_state */
    GHashTable *locks;           /* lock_instance -> struct lock_state */
};

struct java_sightings *java_sightings_new(struct process_loader *loader)
{
    struct java_sightings sightings = {loader, loader_new_table(g_free), loader_new_table(g_free)};
    return g_memdup2(&sightings, sizeof sightings);
}

static void *state_in(GHashTable *table, void *key, size_t size)
{
    void *state = g_hash_table_lookup(table, key);
    if (!state)
        g_hash_table_insert(table, key, state = g_malloc0(size));
    return state;
}

static struct virtual_state *virtual_state(struct java_sightings *sightings, struct thread *thread)
{
    return state_in(sightings->virtual_threads, thread, sizeof(struct virtual_state));
}

static struct lock_state *lock_state(struct java_sightings *sightings, lock_instance instance)
{
    return state_in(sightings->locks, GUINT_TO_POINTER(instance), sizeof(struct lock_state));
}

void java_sightings_note_wait(struct java_sightings *sightings, const struct wait_event *wait)
{
    if (!wait->thread->is_virtual)
        return;
    struct virtual_state *state = virtual_state(sightings, wait->thread);
    state->woken_ns = MAX(state->woken_ns, wait->start_ns + wait->duration_ns);
}

void java_sightings_note_hold(struct java_sightings *sightings, const struct hold_event *hold)
{
    struct lock_state *state = lock_state(sightings, hold->instance);
    state->recorded_until_ns = MAX(state->recorded_until_ns, hold->start_ns + hold->duration_ns);
}

static struct held *find_held(const struct thread *thread, lock_instance instance)
{
    for (uint32_t i = 0; i < thread->held_count; i++)
        if (thread->held[i].instance == instance)
            return &thread->held[i];
    return NULL;
}

static void add_held(struct process_loader *loader, struct thread *thread, struct held held)
{
    struct held *known = find_held(thread, held.instance);
    if (known) {
        known->since_ns = MAX(known->since_ns, held.since_ns);
        known->flags |= held.flags;
    } else if (thread->held_count < MAX_HELD) {
        size_t bytes = thread->held_count * sizeof held;
        struct held *longer = profile_alloc(loader->profile, bytes + sizeof held);
        if (bytes)
            memcpy(longer, thread->held, bytes);
        longer[thread->held_count++] = held;
        thread->held = longer;
        loader_charge(loader->run, bytes + sizeof held);
    }
}

static struct held *read_holds(struct process_loader *loader, const struct record *record)
{
    struct held *holds = thread_state_held(loader, record->holds, record->list_size);
    for (struct held *held = holds; held && held < holds + record->list_size; held++) {
        if (held->mark && held->mark < RECORD_TIME_LIMIT) {
            held->since_ns = loader_time(loader, held->mark);
            held->flags |= LOG_HOLD_SINCE | LOG_HOLD_EXACT;
        }
        held->mark = 0;
        held->seen_at = definitions_stack(loader->definitions, record->sighting.stack);
    }
    return holds;
}

static void describe_call(struct process_loader *loader, struct thread *thread,
                          const struct record *record)
{
    struct definitions *definitions = loader->definitions;
    struct activity *activity = &thread->activity;
    bool waits = call_family(record->sighting.call) == FAMILY_LOCK;
    if (waits && thread->is_virtual) {
        activity->lock =
            definitions_lock(definitions, record->sighting.lock, record->sighting.origin);
        activity->instance = loader_instance(loader, record->sighting.lock);
    } else if (thread->is_virtual || waits != (call_family(activity->call) == FAMILY_LOCK)) {
        return;
    }
    const char *peer = definitions_text(definitions, record->sighting.peer);
    activity->call = record->sighting.call;
    activity->flags = record->sighting.flags & UINT8_MAX;
    activity->stack = definitions_stack(definitions, record->sighting.stack);
    activity->object = record->sighting.object;
    activity->peer = peer ? peer : activity->peer;
}

static void forget_call(struct process_loader *loader, struct thread *thread, uint64_t since_ns)
{
    thread->activity = (struct activity){.stack = loader->profile->no_stack, .since_ns = since_ns};
    thread->held_count = 0;
}

void java_sightings_add(struct java_sightings *sightings, const struct record *record)
{
    struct process_loader *loader = sightings->loader;
    uint64_t time_ns = loader_time(loader, record->sighting.time_ns);
    uint64_t since_ns = loader_time(loader, record->sighting.since_ns);
    struct thread *thread = thread_list_find_java(
        loader, record->sighting.thread, record->sighting.since_ns ? since_ns : time_ns, 0);
    if (!thread)
        return;
    if (record->sighting.since_ns == 0) {
        struct held *held = read_holds(loader, record);
        struct lock_state *state = held ? lock_state(sightings, held->instance) : NULL;
        if (state && state->sighted_ns <= time_ns)
            *state = (struct lock_state){thread, *held, time_ns, state->recorded_until_ns};
        return;
    }
    if (thread->is_virtual && since_ns > thread->activity.since_ns)
        forget_call(loader, thread, since_ns);
    if (since_ns != thread->activity.since_ns)
        return;
    if (record->sighting.call) {
        describe_call(loader, thread, record);
        if (thread->is_virtual)
            virtual_state(sightings, thread)->sighted_ns = time_ns;
    }
    /* Of several pools that it waits for, its own tells most. */
    if (record->sighting.queue &&
        (!thread->queue || thread->activity.awaited_queue != thread->queue))
        thread->activity.awaited_queue = record->sighting.queue;
    struct held *holds = read_holds(loader, record);
    for (uint32_t i = 0; i < record->list_size; i++)
        add_held(loader, thread, holds[i]);
}

static void settle_virtual_thread(struct java_sightings *sightings, struct thread *thread)
{
    const struct virtual_state *state = g_hash_table_lookup(sightings->virtual_threads, thread);
    /* If events were dropped, the end of its wait may be among them. */
    if (state && state->sighted_ns > state->woken_ns && thread->activity.call &&
        !sightings->loader->process->dropped_events)
        thread->state = THREAD_ALIVE;
    else
        forget_call(sightings->loader, thread, 0);
}

static int compare_instances(const void *a, const void *b)
{
    return (a > b) - (a < b);
}

/* A thread in a call was asked for its monitors, so a hold that is not among those is over. */
static void settle_lock(struct process_loader *loader, const struct lock_state *state)
{
    struct thread *holder = state->holder;
    if (!holder || state->recorded_until_ns > state->held.since_ns ||
        loader->process->dropped_events ||
        (holder->activity.call && !find_held(holder, state->held.instance)))
        return;
    if (holder->is_virtual)
        holder->state = THREAD_ALIVE;
    add_held(loader, holder, state->held);
}

void java_sightings_finish(struct java_sightings *sightings)
{
    EACH_POINTER (struct thread, thread, sightings->loader->process->threads)
        if (thread->is_virtual)
            settle_virtual_thread(sightings, thread);
    g_autoptr(GList) instances =
        g_list_sort(g_hash_table_get_keys(sightings->locks), compare_instances);
    for (const GList *each = instances; each; each = each->next)
        settle_lock(sightings->loader, g_hash_table_lookup(sightings->locks, each->data));
    g_hash_table_unref(sightings->virtual_threads);
    g_hash_table_unref(sightings->locks);
    g_free(sightings);
}
