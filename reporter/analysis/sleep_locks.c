/* The threads that sleep on a lock wake each other, and one of them is always awake to hold it. The
 * threads that sleep on a work queue are woken by others, or all sleep at once. */
#include "analysis/sleep_locks.h"

#include <string.h>

#include "analysis/steps.h"

enum { PEER_PERCENT = 90, AWAKE_PERCENT = 80, MIN_PEER_WAKES = 4 };

/* One chain of functions in one process. */
struct place {
    uint64_t start_ns, end_ns;
    uint64_t blocked_ns;
    uint64_t woken_ns; /* of the blocks with a known waker */
    uint64_t peer_ns;  /* of those whose waker sleeps here too */
    uint64_t peer_wakes;
    uint64_t present_ns; /* how long its threads lived during its span, less their polls */
    uint64_t object;     /* the first that was slept on */
    bool several_objects;
    bool mutual; /* two of its threads have woken each other */
    bool is_lock;
};

struct visitor {
    struct place *place;
    const struct thread *thread;
};

bool call_awaits_waker(enum call call)
{
    enum call_family family = call_family(call);
    return family == FAMILY_CONDITION || family == FAMILY_SEMAPHORE || family == FAMILY_FUTEX;
}

bool stack_names_lock(const struct stack *stack)
{
    static const char *const parts[] = {"Mutex::lock", "RwLock::read", "RwLock::write",
                                        "mutex::lock", "lock_slow",    "lock_contended",
                                        "take_gil"};
    uint32_t end = MIN(stack_site_depth(stack) + 1, stack->depth);
    for (uint32_t i = 0; i < end; i++)
        for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
            if (strstr(stack->frames[i]->short_name, parts[part]))
                return true;
    return false;
}

static struct place *place_of(const struct pair_map *places, struct profile *profile,
                              const struct block_event *block)
{
    return pair_map_find(places, block->thread->process, profile_chain(profile, block->stack));
}

static void note_sleep(struct pair_map *places, struct pair_map *visitors, struct profile *profile,
                       const struct block_event *block)
{
    struct place *place = place_of(places, profile, block);
    if (!place) {
        place = pair_map_get(places, block->thread->process, profile_chain(profile, block->stack));
        place->start_ns = block->start_ns;
        place->object = block->object;
    }
    place->several_objects |= block->object != place->object;
    place->end_ns = MAX(place->end_ns, END_NS(block));
    place->blocked_ns += block->duration_ns;
    struct visitor *visitor = pair_map_get(visitors, place, block->thread);
    if (!visitor->place)
        *visitor = (struct visitor){place, block->thread};
}

static void note_wake(struct place *place, const struct pair_map *visitors, struct pair_map *wakes,
                      const struct block_event *block)
{
    place->woken_ns += block->duration_ns;
    const struct visitor *waker = pair_map_find(visitors, place, block->waker);
    if (!waker)
        return;
    place->peer_ns += block->duration_ns;
    place->peer_wakes++;
    if (!place->mutual) {
        const struct visitor *sleeper = pair_map_find(visitors, place, block->thread);
        pair_map_add(wakes, waker, sleeper);
        place->mutual = pair_map_find(wakes, sleeper, waker) != NULL;
    }
}

static void measure_presence(const struct profile *profile, const struct pair_map *visitors)
{
    /* The leader of a pool may wait for work in a poll while its followers sleep. */
    uint64_t *polling_ns = g_new0(uint64_t, profile->threads->len);
    EACH_VALUE (const struct block_event, block, profile->block_events)
        if (call_family(block->call) == FAMILY_POLL || call_family(block->call) == FAMILY_ACCEPT)
            polling_ns[block->thread->index] += block->duration_ns;
    EACH_POINTER (const struct visitor, visitor, visitors->records) {
        const struct thread *thread = visitor->thread;
        uint64_t start_ns = MAX(thread->started_ns, visitor->place->start_ns);
        uint64_t end_ns = MIN(thread->ended_ns, visitor->place->end_ns);
        if (end_ns > start_ns + polling_ns[thread->index])
            visitor->place->present_ns += end_ns - start_ns - polling_ns[thread->index];
    }
    g_free(polling_ns);
}

static bool acts_as_lock(const struct place *place)
{
    uint64_t span_ns = place->end_ns - place->start_ns;
    /* The stages of a pipeline also wake each other, but each on its own queue, and one way. */
    return (place->mutual || !place->several_objects) && place->peer_wakes >= MIN_PEER_WAKES &&
           place->peer_ns >= place->woken_ns / 100 * PEER_PERCENT &&
           place->present_ns >= place->blocked_ns + span_ns / 100 * AWAKE_PERCENT;
}

/* A thread that always got the lock at once has never slept, but it wakes others from the same
 * stack as those that have. */
static void add_lucky_visitors(struct profile *profile, const struct pair_map *places,
                               struct pair_map *visitors, const GPtrArray *sleeps)
{
    g_autoptr(PairMap) releases = pair_map_new(0);
    EACH_POINTER (const struct block_event, block, sleeps) {
        struct place *place = place_of(places, profile, block);
        if (block->waker && pair_map_find(visitors, place, block->waker))
            pair_map_add(releases, GSIZE_TO_POINTER(block->object), block->waker_stack);
    }
    EACH_POINTER (const struct block_event, block, sleeps) {
        struct place *place = place_of(places, profile, block);
        if (block->waker &&
            pair_map_find(releases, GSIZE_TO_POINTER(block->object), block->waker_stack))
            *(struct visitor *)pair_map_get(visitors, place, block->waker) =
                (struct visitor){place, block->waker};
    }
}

/* Those whose names do not tell. In one function, a lock and a queue have the same chain. */
static GPtrArray *list_unnamed_sleeps(const struct profile *profile)
{
    GPtrArray *sleeps = g_ptr_array_new();
    g_autoptr(PairMap) named = pair_map_new(sizeof(bool));
    EACH_VALUE (struct block_event, block, profile->block_events) {
        if (!call_awaits_waker(block->call))
            continue;
        bool *is_named = pair_map_find(named, block->stack, NULL);
        if (!is_named) {
            is_named = pair_map_get(named, block->stack, NULL);
            *is_named = stack_names_lock(block->stack);
        }
        if (!*is_named)
            g_ptr_array_add(sleeps, block);
    }
    return sleeps;
}

struct pair_map *sleep_locks_find(struct profile *profile)
{
    struct pair_map *places = pair_map_new(sizeof(struct place));
    g_autoptr(PairMap) visitors = pair_map_new(sizeof(struct visitor));
    g_autoptr(GPtrArray) sleeps = list_unnamed_sleeps(profile);
    EACH_POINTER (const struct block_event, block, sleeps)
        note_sleep(places, visitors, profile, block);
    add_lucky_visitors(profile, places, visitors, sleeps);
    g_autoptr(PairMap) wakes = pair_map_new(0);
    EACH_POINTER (const struct block_event, block, sleeps)
        if (block->waker)
            note_wake(place_of(places, profile, block), visitors, wakes, block);
    measure_presence(profile, visitors);
    EACH_POINTER (struct place, place, places->records)
        place->is_lock = acts_as_lock(place);
    return places;
}

bool sleep_locks_include(const struct pair_map *locks, struct profile *profile,
                         const struct block_event *block)
{
    return call_awaits_waker(block->call) &&
           (stack_names_lock(block->stack) || place_of(locks, profile, block)->is_lock);
}
