/* Decides which blocks are pins, under which lock, and adds them up. */
#include "analysis/event_loops.h"
#include "analysis/instance_index.h"
#include "analysis/leader.h"
#include "analysis/steps.h"

/* Preemption explains slow calls that are fewer than one in RARE, and none longer than this. */
enum { RARE = 5, MAX_PREEMPTION_NS = 1000000000 };

struct collector {
    struct profile *profile;
    const struct harm *harm;
    struct pair_map *loops;
    struct pair_map *rows; /* struct known_pin, by lock and stack: saves hashing an id again */
    struct pair_map *peers, *stacks, *acquire_stacks;
    struct pair_map *threads;
    struct pair_map *spells; /* struct spells, by pin and instance */
};

struct known_pin {
    struct pin *pins[2]; /* by enum pin_kind */
};

/* The blocks of one pin that kept threads waiting for one instance, in order of start. */
struct spells {
    struct pin *pin;
    lock_instance instance;
    GPtrArray *blocks;
};

struct culprit {
    const struct held *held; /* or NULL */
    uint64_t blamed_ns;
};

/* The JDK's own code took the monitor and blocked, as a buffered stream does. */
static bool is_runtimes_own(const struct block_event *block, const struct held *held)
{
    const struct stack *taken = held->acquired_at;
    if (held->lock->kind != LOCK_MONITOR || taken->depth == 0 || taken->depth > block->stack->depth)
        return false;
    for (uint32_t i = 0; i <= block->stack->depth - taken->depth; i++)
        if (!block->stack->frames[i]->runtime)
            return false;
    return true;
}

/* The JDK makes its own threads wait for these: at a second exit, and at a child's end. */
static bool is_meant_to_wait(const struct lock *lock)
{
    return g_str_has_prefix(lock->name, "java.lang.Shutdown") ||
           g_str_has_prefix(lock->name, "java.lang.Process");
}

static bool can_make_pin(const struct block_event *block, const struct held *held,
                         uint64_t blamed_ns)
{
    if (block->flags & EVENT_CARRIER && held->lock->kind == LOCK_MONITOR)
        return block->thread->process->flags & LOG_PROCESS_MONITORS_PIN;
    if (is_runtimes_own(block, held))
        return blamed_ns >= block->thread->process->min_block_ns && blamed_ns > 0 &&
               !is_meant_to_wait(held->lock);
    if (held->lock->kind == LOCK_FILE)
        return blamed_ns > 0;
    return held->lock->kind != LOCK_CONCURRENT && !stack_is_hotspots(held->acquired_at);
}

/* The lock whose waiters the block hurt most, else the outermost. */
static struct culprit choose_lock(const struct collector *collector,
                                  const struct block_event *block)
{
    struct culprit best = {0};
    for (uint16_t i = 0; i < block->held_count; i++) {
        const struct held *held = &block->held[i];
        uint64_t blamed_ns =
            harm_between(collector->harm, held->instance, block->start_ns, END_NS(block));
        if (!can_make_pin(block, held, blamed_ns) ||
            event_loops_include(collector->loops, block->thread, held))
            continue;
        if (!best.held || blamed_ns > best.blamed_ns)
            best = (struct culprit){held, blamed_ns};
    }
    return best;
}

static struct pin *find_row(struct collector *collector, const struct block_event *block,
                            struct lock *lock)
{
    enum pin_kind kind = block->flags & EVENT_CARRIER ? PIN_CARRIER : PIN_LOCK;
    struct known_pin *known = pair_map_get(collector->rows, lock, block->stack);
    if (known->pins[kind] && known->pins[kind]->call == block->call)
        return known->pins[kind];
    struct profile *profile = collector->profile;
    struct pin *pin = profile_pin(
        profile, profile_id(profile, kind == PIN_CARRIER ? "carrier" : "pin", lock ? lock->id : "",
                            call_name(block->call), profile_chain(profile, block->stack), NULL));
    pin->kind = kind;
    pin->lock = lock;
    pin->call = block->call;
    pin->stripped |= stack_is_stripped(block->stack) || (lock && lock->stripped);
    return known->pins[kind] = pin;
}

static void note_spell(struct collector *collector, struct block_event *block,
                       lock_instance instance)
{
    struct spells *spells = pair_map_get(collector->spells, block->pin, GSIZE_TO_POINTER(instance));
    if (!spells->blocks)
        *spells = (struct spells){block->pin, instance, g_ptr_array_new()};
    g_ptr_array_add(spells->blocks, block);
}

static void add_to_pin(struct collector *collector, struct block_event *block,
                       struct culprit culprit)
{
    struct pin *pin = find_row(collector, block, culprit.held ? culprit.held->lock : NULL);
    uint64_t ns = block->duration_ns;
    block->pin = pin;
    timing_add(&pin->timing, ns);
    pin->unfinished += (block->flags & EVENT_UNFINISHED) != 0;
    pin->peer = leader_after(collector->peers, pin, pin->peer, block->peer, ns);
    pin->stack = leader_after(collector->stacks, pin, pin->stack, block->stack, ns);
    if (pair_map_add(collector->threads, pin, block->thread))
        g_ptr_array_add(pin->threads, block->thread);
    if (!culprit.held)
        return;
    pin->acquired_at = leader_after(collector->acquire_stacks, pin, pin->acquired_at,
                                    culprit.held->acquired_at, ns);
    pin->blamed_ns += culprit.blamed_ns;
    if (culprit.blamed_ns > 0)
        note_spell(collector, block, culprit.held->instance);
}

static void consider(struct collector *collector, struct block_event *block)
{
    if (block->flags & (EVENT_HIDDEN | EVENT_NO_PIN) ||
        block->duration_ns < collector->profile->min_pin_ns)
        return;
    struct culprit culprit = choose_lock(collector, block);
    /* A carrier is also kept by the monitor that its virtual thread enters or waits on. */
    struct held wanted = {.lock = block->mutex, .acquired_at = collector->profile->no_stack};
    if (!culprit.held && block->flags & EVENT_CARRIER && wanted.lock &&
        can_make_pin(block, &wanted, 0))
        culprit.held = &wanted;
    bool selected = culprit.held ? culprit.held->lock->selected : !collector->profile->filters.lock;
    if (selected && (culprit.held || block->flags & EVENT_CARRIER))
        add_to_pin(collector, block, culprit);
}

static void count_waiting_threads(const struct spells *spells, const struct instance_index *index,
                                  struct pair_map *counted)
{
    uint32_t count;
    struct wait_event **waits =
        (struct wait_event **)instance_index_events(index, spells->instance, &count);
    struct block_event **blocks = (struct block_event **)spells->blocks->pdata;
    for (uint32_t i = 0, next = 0; i < count; i++) {
        while (next < spells->blocks->len && END_NS(blocks[next]) <= waits[i]->start_ns)
            next++;
        if (next == spells->blocks->len)
            return;
        if (blocks[next]->start_ns < END_NS(waits[i]))
            spells->pin->waiting_threads += pair_map_add(counted, spells->pin, waits[i]->thread);
    }
}

static void count_victims(const struct collector *collector)
{
    struct instance_index waits = instance_index_waits(collector->profile);
    g_autoptr(PairMap) counted = pair_map_new(0);
    EACH_POINTER (const struct spells, spells, collector->spells->records) {
        count_waiting_threads(spells, &waits, counted);
        g_ptr_array_unref(spells->blocks);
    }
    instance_index_clear(&waits);
}

/* Runs before the block events are in their rows, when these have only the short blocks. */
static struct pair_map *count_quick_calls(struct profile *profile)
{
    struct pair_map *quick = pair_map_new(sizeof(uint64_t));
    EACH_POINTER (const struct block, row, profile->blocks)
        *(uint64_t *)pair_map_get(quick, call_name(row->call),
                                  profile_chain(profile, row->stack)) += row->timing.count;
    EACH_VALUE (const struct block_event, block, profile->block_events)
        if (block->duration_ns < profile->min_pin_ns && !(block->flags & EVENT_HIDDEN))
            ++*(uint64_t *)pair_map_get(quick, call_name(block->call),
                                        profile_chain(profile, block->stack));
    return quick;
}

/* Whether the frame that asked for a Java lock is the JDK's. */
static bool asks_from_runtime(const struct stack *stack)
{
    static const char *const parking[] = {"jdk.internal.misc.", "java.lang.VirtualThread.",
                                          "java.lang.System$", "java.util.concurrent.locks."};
    for (uint32_t i = 0; i < stack->depth; i++) {
        bool parks = false;
        for (size_t j = 0; j < G_N_ELEMENTS(parking); j++)
            parks |= g_str_has_prefix(stack->frames[i]->name, parking[j]);
        if (!parks)
            return stack->frames[i]->runtime;
    }
    return stack->depth > 0;
}

/* `holder_blocked`: some other pin has kept threads waiting for its lock. */
static bool preemption_explains(const struct pin *pin, bool holder_blocked)
{
    enum call_family family = call_family(pin->call);
    /* A holder that blocked has a pin of its own, which for the JDK's locks says it all. */
    if (family == FAMILY_LOCK &&
        (asks_from_runtime(pin->stack) || (pin->call == CALL_MONITOR_ENTER && !holder_blocked)))
        return pin->timing.max_ns < MAX_PREEMPTION_NS;
    if (family == FAMILY_SLEEP || family == FAMILY_SYNC || family == FAMILY_CONNECT ||
        family == FAMILY_LOOKUP || pin->kind == PIN_CARRIER)
        return false;
    return pin->timing.count * RARE <= pin->quick_calls + pin->timing.count &&
           pin->timing.max_ns < MAX_PREEMPTION_NS;
}

static void judge_pins(struct profile *profile)
{
    g_autoptr(PairMap) quick = count_quick_calls(profile);
    g_autoptr(GHashTable) pinned_locks = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct pin, pin, profile->pins)
        if (pin->blamed_ns > 0 && pin->call != CALL_MONITOR_ENTER &&
            !stack_is_class_loading(pin->stack))
            g_hash_table_add(pinned_locks, pin->lock);
    EACH_POINTER (struct pin, pin, profile->pins) {
        const uint64_t *calls =
            pair_map_find(quick, call_name(pin->call), profile_chain(profile, pin->stack));
        pin->quick_calls = calls ? *calls : 0;
        pin->latent = pin->kind == PIN_LOCK && pin->blamed_ns == 0;
        pin->maybe_preempted =
            preemption_explains(pin, g_hash_table_contains(pinned_locks, pin->lock));
    }
}

void collect_pins(struct profile *profile, const struct harm *harm)
{
    g_autoptr(PairMap) loops = event_loops_find(profile, harm);
    g_autoptr(PairMap) rows = pair_map_new(sizeof(struct known_pin));
    g_autoptr(PairMap) peers = pair_map_new(sizeof(struct lead));
    g_autoptr(PairMap) stacks = pair_map_new(sizeof(struct lead));
    g_autoptr(PairMap) acquire_stacks = pair_map_new(sizeof(struct lead));
    g_autoptr(PairMap) threads = pair_map_new(0);
    g_autoptr(PairMap) spells = pair_map_new(sizeof(struct spells));
    struct collector collector = {profile, harm,           loops,   rows,  peers,
                                  stacks,  acquire_stacks, threads, spells};
    EACH_VALUE (struct block_event, block, profile->block_events)
        consider(&collector, block);
    if (profile->pins->len == 0)
        return;
    count_victims(&collector);
    judge_pins(profile);
}
