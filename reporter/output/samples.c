#include "output/samples.h"

#include "symbols/bisect.h"

struct collector {
    const struct profile *profile;
    struct samples *samples;
    occurrence_visitor visit;
    void *context;
    GHashTable *counted; /* a row -> struct amount: how much of it the samples hold so far */
};

struct amount {
    uint64_t count;
    uint64_t ns;
};

static guint sample_hash(gconstpointer key)
{
    const struct sample *sample = key;
    const void *parts[] = {sample->stack,  sample->acquired_at, sample->lock,
                           sample->thread, sample->peer,        sample->row};
    uint64_t hash = sample->call;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        hash = (hash ^ (uintptr_t)parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash >> 32;
}

static gboolean sample_equal(gconstpointer first, gconstpointer second)
{
    const struct sample *a = first, *b = second;
    return a->stack == b->stack && a->acquired_at == b->acquired_at && a->lock == b->lock &&
           a->thread == b->thread && a->peer == b->peer && a->row == b->row && a->call == b->call;
}

static struct sample *add(struct collector *collector, const struct sample *like, uint64_t count,
                          uint64_t ns)
{
    struct samples *samples = collector->samples;
    struct sample *sample = g_hash_table_lookup(samples->known, like);
    if (!sample) {
        sample = g_memdup2(like, sizeof *like);
        sample->index = samples->list->len;
        g_ptr_array_add(samples->list, sample);
        g_hash_table_add(samples->known, sample);
    }
    sample->count += count;
    sample->ns += ns;
    return sample;
}

static struct amount *counted(struct collector *collector, const void *row)
{
    struct amount *amount = g_hash_table_lookup(collector->counted, row);
    if (!amount)
        g_hash_table_insert(collector->counted, (void *)row, amount = g_new0(struct amount, 1));
    return amount;
}

static struct sample *add_part(struct collector *collector, const void *row,
                               const struct sample *like, uint64_t count, uint64_t ns)
{
    struct amount *amount = counted(collector, row);
    amount->count += count;
    amount->ns += ns;
    return add(collector, like, count, ns);
}

static void add_occurrence(struct collector *collector, const void *row, const struct sample *like,
                           const struct occurrence *occurrence)
{
    struct sample *sample = add_part(collector, row, like, occurrence->count, occurrence->ns);
    if (collector->visit)
        collector->visit(collector->context, sample, occurrence);
}

/* Adds what a row holds beyond its parts: short blocks, and events that were dropped. */
static void add_rest(struct collector *collector, const void *row, const struct sample *like,
                     uint64_t count, uint64_t ns)
{
    const struct amount *parts = counted(collector, row);
    count -= MIN(count, parts->count);
    ns -= MIN(ns, parts->ns);
    if (count || ns)
        add(collector, like, count, ns);
}

static struct occurrence whole_event(uint64_t start_ns, uint64_t duration_ns)
{
    return (struct occurrence){start_ns, duration_ns, duration_ns, 1, NULL};
}

static struct sample blocked_under(const struct block_event *event, const struct lock *lock)
{
    struct sample sample = {.stack = event->stack,
                            .lock = lock,
                            .thread = event->thread,
                            .peer = event->peer,
                            .call = event->call};
    for (uint32_t i = 0; i < event->held_count && !sample.acquired_at; i++)
        if (event->held[i].lock == lock)
            sample.acquired_at = event->held[i].acquired_at;
    return sample;
}

static void collect_pins(struct collector *collector, bool from_events)
{
    EACH_VALUE (const struct block_event, event, collector->profile->block_events) {
        if (!from_events || !event->pin)
            continue;
        struct sample like = blocked_under(event, event->pin->lock);
        like.row = event->pin;
        struct occurrence occurrence = whole_event(event->start_ns, event->duration_ns);
        add_occurrence(collector, event->pin, &like, &occurrence);
    }
    EACH_POINTER (const struct pin, pin, collector->profile->pins) {
        struct sample like = {.stack = pin->stack,
                              .acquired_at = pin->acquired_at,
                              .lock = pin->lock,
                              .peer = pin->peer,
                              .row = pin,
                              .call = pin->call};
        add_rest(collector, pin, &like, pin->timing.count, pin->timing.total_ns);
    }
}

static void collect_blocks(struct collector *collector, bool from_events)
{
    EACH_VALUE (const struct block_event, event, collector->profile->block_events) {
        if (!from_events || !event->block)
            continue;
        struct sample like = {.stack = event->stack,
                              .thread = event->thread,
                              .peer = event->peer,
                              .row = event->block,
                              .call = event->call,
                              .idle = event->block->idle};
        struct occurrence occurrence = whole_event(event->start_ns, event->duration_ns);
        add_occurrence(collector, event->block, &like, &occurrence);
    }
    EACH_POINTER (const struct block, block, collector->profile->blocks) {
        struct sample like = {
            .stack = block->stack, .row = block, .call = block->call, .idle = block->idle};
        add_rest(collector, block, &like, block->timing.count, block->timing.total_ns);
    }
}

static void collect_waits(struct collector *collector, bool from_events)
{
    const struct profile *profile = collector->profile;
    EACH_VALUE (const struct wait_event, event, profile->wait_events) {
        struct sample like = {.stack = event->stack,
                              .lock = event->lock,
                              .thread = event->thread,
                              .call = event->call};
        struct occurrence occurrence = whole_event(event->start_ns, event->duration_ns);
        if (from_events)
            add_occurrence(collector, event->lock, &like, &occurrence);
    }
    EACH_POINTER (const struct lock, lock, profile->locks) {
        EACH_POINTER (const struct waiter, waiter, lock->waiters) {
            struct sample like = {.stack = waiter->stack, .lock = lock};
            if (!from_events)
                add_part(collector, lock, &like, waiter->wait.count, waiter->wait.total_ns);
        }
        struct sample unknown = {.stack = profile->no_stack, .lock = lock};
        add_rest(collector, lock, &unknown, lock->wait.count, lock->wait.total_ns);
    }
}

static void collect_holds(struct collector *collector, bool from_events G_GNUC_UNUSED)
{
    EACH_POINTER (const struct lock, lock, collector->profile->locks) {
        EACH_POINTER (const struct hold_site, site, lock->hold_sites) {
            struct sample like = {.stack = site->acquired_at, .lock = lock};
            add_part(collector, lock, &like, site->hold.count, site->hold.total_ns);
        }
        struct sample unknown = {.stack = collector->profile->no_stack, .lock = lock};
        add_rest(collector, lock, &unknown, lock->hold.count, lock->hold.total_ns);
    }
}

static struct sample holder_sample(const struct holder *holder, const struct lock *lock)
{
    return (struct sample){.stack = holder->stack->depth ? holder->stack : holder->acquired_at,
                           .acquired_at = holder->acquired_at,
                           .lock = lock};
}

/* Each thread's blocks under a lock, in order of time. */
static GPtrArray *blocks_under_locks(const struct profile *profile)
{
    GPtrArray *by_thread = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < profile->threads->len; i++)
        g_ptr_array_add(by_thread, g_ptr_array_new());
    EACH_VALUE (struct block_event, event, profile->block_events)
        if (event->held_count)
            g_ptr_array_add(by_thread->pdata[event->thread->index], event);
    return by_thread;
}

static guint first_ending_after(const GPtrArray *blocks, uint64_t time_ns)
{
    struct block_event *const *block = (void *)blocks->pdata;
    return BISECT(blocks->len, i, block[i]->start_ns + block[i]->duration_ns <= time_ns);
}

/* Charges the stretch of a delay that `rest` begins with, and takes it off `rest`. */
static void blame_until(struct collector *collector, const struct sample *like,
                        struct occurrence *rest, uint64_t end_ns)
{
    if (end_ns <= rest->start_ns || !rest->duration_ns)
        return;
    struct occurrence part = *rest;
    part.duration_ns = MIN(rest->duration_ns, end_ns - rest->start_ns);
    part.ns = (unsigned __int128)rest->ns * part.duration_ns / rest->duration_ns;
    add_occurrence(collector, rest->delay->pair->holder, like, &part);
    rest->start_ns += part.duration_ns;
    rest->duration_ns -= part.duration_ns;
    rest->ns -= part.ns;
    rest->count = 0;
}

/* Where the holder was blocked, the blame goes to that call: it is why the hold took so long. */
static void blame_delay(struct collector *collector, const struct delay_event *delay,
                        const GPtrArray *blocks)
{
    struct sample running = holder_sample(delay->pair->holder, delay->lock);
    running.thread = delay->holding_thread;
    struct occurrence rest = {delay->start_ns, delay->duration_ns, delay->blamed_ns, delay->count,
                              delay};
    uint64_t end_ns = delay->start_ns + delay->duration_ns;
    for (guint i = first_ending_after(blocks, delay->start_ns); i < blocks->len; i++) {
        const struct block_event *block = blocks->pdata[i];
        if (block->start_ns >= end_ns)
            break;
        struct sample blocked = blocked_under(block, delay->lock);
        if (!blocked.acquired_at)
            continue;
        blame_until(collector, &running, &rest, block->start_ns);
        blame_until(collector, &blocked, &rest, block->start_ns + block->duration_ns);
    }
    blame_until(collector, &running, &rest, end_ns);
}

static void collect_blame(struct collector *collector, bool from_events)
{
    const struct profile *profile = collector->profile;
    if (from_events && profile->delay_events) {
        g_autoptr(GPtrArray) blocks = blocks_under_locks(profile);
        EACH_VALUE (const struct delay_event, delay, profile->delay_events)
            blame_delay(collector, delay, blocks->pdata[delay->holding_thread->index]);
    }
    EACH_POINTER (const struct lock, lock, profile->locks) {
        EACH_POINTER (const struct holder, holder, lock->holders) {
            struct sample like = holder_sample(holder, lock);
            add_rest(collector, holder, &like, 0, holder->blamed_ns);
        }
    }
}

static const struct {
    const char *name;
    void (*collect)(struct collector *collector, bool from_events);
} VIEWS[VIEW_COUNT] = {
    [VIEW_PINS] = {"pins", collect_pins},       [VIEW_WAITS] = {"waits", collect_waits},
    [VIEW_BLAME] = {"blame", collect_blame},    [VIEW_HOLDS] = {"holds", collect_holds},
    [VIEW_BLOCKS] = {"blocks", collect_blocks},
};

const char *view_name(enum view view)
{
    return VIEWS[view].name;
}

static struct samples *collect(struct collector collector, enum view view, bool from_events)
{
    collector.samples = g_new(struct samples, 1);
    collector.samples->list = g_ptr_array_new_with_free_func(g_free);
    collector.samples->known = g_hash_table_new(sample_hash, sample_equal);
    collector.counted = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    VIEWS[view].collect(&collector, from_events);
    g_hash_table_unref(collector.counted);
    return collector.samples;
}

struct samples *samples_of_events(const struct profile *profile, enum view view,
                                  occurrence_visitor visit, void *context)
{
    struct collector collector = {.profile = profile, .visit = visit, .context = context};
    return collect(collector, view, true);
}

struct samples *samples_of_rows(const struct profile *profile, enum view view)
{
    return collect((struct collector){.profile = profile}, view, false);
}

const struct sample *samples_find_delayed(const struct samples *waits,
                                          const struct delay_event *delay)
{
    struct sample like = {.stack = delay->pair->waiter->stack,
                          .lock = delay->lock,
                          .thread = delay->waiting_thread,
                          .call = delay->pair->waiter->call};
    return g_hash_table_lookup(waits->known, &like);
}

void samples_free(struct samples *samples)
{
    g_hash_table_unref(samples->known);
    g_ptr_array_unref(samples->list);
    g_free(samples);
}
