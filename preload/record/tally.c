#include "record/tally.h"

enum { PROBES = 8, BUCKET_BITS = 5 };
/* Past the free capacity, a table grows only once its spills have cost the log about as much. */
enum { MEDIUM_CAPACITY = 256, FREE_CAPACITY = 1024, MAX_CAPACITY = 1 << 16 };
enum { GROWTH = 4, SPILLS_PER_ENTRY = 8 };

void tally_start(struct thread *thread)
{
    thread->tallies = log_first_area(&thread->writer, thread->slot->tallies);
    thread->tally_capacity = TALLY_FIRST_SIZE / sizeof(struct log_tally);
}

static bool spill(struct thread *thread, struct log_tally *tally)
{
    if (!log_write(&thread->writer, LOG_TALLY,
                   LOG_FIELDS(tally->key, tally->count, tally->total_ns, tally->max_ns)))
        return false;
    STORE(tally->key, 0);
    IN_ORDER();
    thread->tally_count--;
    return true;
}

void tally_flush(struct thread *thread)
{
    for (size_t i = 0; thread->tally_count && i < thread->tally_capacity; i++) {
        if (thread->tallies[i].key)
            spill(thread, &thread->tallies[i]);
    }
}

/* The buckets of one histogram lie side by side at each step, so they share cache lines. */
INLINE struct log_tally *probe(struct log_tally *tallies, size_t capacity, uint64_t key,
                               size_t step)
{
    return &tallies[(hash_index((key >> 16) + (step << 48), 16) + key) & (capacity - 1)];
}

/* The key's entry, or an empty one for it; NULL if there is neither. */
INLINE struct log_tally *find(struct log_tally *tallies, size_t capacity, uint64_t key)
{
    for (size_t step = 0; step < PROBES; step++) {
        struct log_tally *tally = probe(tallies, capacity, key, step);
        if (tally->key == key || !tally->key)
            return tally;
    }
    return NULL;
}

static void grow(struct thread *thread)
{
    size_t capacity = thread->tally_capacity < MEDIUM_CAPACITY
                          ? MEDIUM_CAPACITY
                          : GROWTH * (size_t)thread->tally_capacity;
    thread->tally_spills = 0;
    log_area area;
    struct log_tally *tallies = log_new_area(&thread->writer, capacity * sizeof *tallies, &area);
    if (!tallies)
        return;
    for (size_t i = 0; i < thread->tally_capacity; i++) {
        struct log_tally *old = &thread->tallies[i];
        struct log_tally *tally = old->key ? find(tallies, capacity, old->key) : NULL;
        if (tally && !tally->key)
            *tally = *old;
        else if (old->key)
            spill(thread, old);
    }
    PUBLISH(thread->slot->tallies, area);
    if (thread->tally_capacity >= MEDIUM_CAPACITY)
        space_rest(thread->tallies, thread->tally_capacity * sizeof *tallies);
    thread->tallies = tallies;
    thread->tally_capacity = capacity;
}

static bool should_grow(struct thread *thread)
{
    size_t capacity = thread->tally_capacity;
    return capacity < FREE_CAPACITY ||
           (capacity < MAX_CAPACITY && ++thread->tally_spills > SPILLS_PER_ENTRY * capacity &&
            space_has_room(GROWTH * capacity * sizeof(struct log_tally)));
}

static OUT_OF_LINE struct log_tally *make_room(struct thread *thread, uint64_t key)
{
    if (should_grow(thread))
        grow(thread);
    struct log_tally *tally = find(thread->tallies, thread->tally_capacity, key);
    if (tally)
        return tally;
    /* Any one will do: a busy bucket soon comes back, and a quiet one is gone for good. */
    thread->random = hash_add(thread->random, key);
    tally = probe(thread->tallies, thread->tally_capacity, key, thread->random % PROBES);
    return spill(thread, tally) ? tally : NULL;
}

static uint64_t bucket_of(uint64_t value)
{
    unsigned shift = 63 - __builtin_clzll(value | 1 << BUCKET_BITS) - BUCKET_BITS;
    return (shift << BUCKET_BITS) + (value >> shift);
}

HOT void tally_add(struct thread *thread, enum log_tally_kind kind, uint32_t subject,
                   uint32_t stack, uint64_t duration_ns, uint64_t count)
{
    uint64_t key = (uint64_t)kind << 56 | (uint64_t)subject << 40 | (uint64_t)stack << 16 |
                   bucket_of(duration_ns);
    struct log_tally *tally = find(thread->tallies, thread->tally_capacity, key);
    if (UNLIKELY(!tally) && !(tally = make_room(thread, key)))
        return;
    if (UNLIKELY(!tally->key)) {
        *tally = (struct log_tally){0, count, count * duration_ns, duration_ns};
        PUBLISH(tally->key, key);
        thread->tally_count++;
        return;
    }
    tally->count += count;
    tally->total_ns += count * duration_ns;
    tally->max_ns = duration_ns > tally->max_ns ? duration_ns : tally->max_ns;
}
