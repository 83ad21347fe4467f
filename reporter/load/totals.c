#include "load/totals.h"

#include "load/definitions.h"

enum { RECENT_SITES = 256 };

struct sample {
    struct hold_site *site;
    struct log_tally tally;
};

/* What one process did with the locks of one row. */
struct account {
    struct lock *lock;
    uint64_t acquisitions;
    uint64_t explained; /* those that a record, an exact tally or a thread's state stands for */
    double sampled;     /* the sum of the samples' counts */
    GArray *samples;    /* struct sample */
};

/* Spares a traced hold four table lookups. */
struct recent_site {
    uint64_t key;
    struct account *account;
    struct hold_site *site;
};

struct counter {
    uint64_t all;
    uint64_t selected; /* of the threads that the filters select */
};

struct totals {
    struct process_loader *loader;
    GHashTable *accounts; /* struct lock -> struct account */
    /* These wait for the process's events, which say what row a shared lock has. */
    GHashTable *counters; /* index -> struct counter */
    GArray *tallies;      /* struct log_tally */
    struct recent_site recent[RECENT_SITES];
};

static void account_free(struct account *account)
{
    g_array_unref(account->samples);
    g_free(account);
}

struct totals *totals_new(struct process_loader *loader)
{
    struct totals *totals = g_new0(struct totals, 1);
    totals->loader = loader;
    totals->accounts = loader_new_table((GDestroyNotify)account_free);
    totals->counters = loader_new_table(g_free);
    totals->tallies = g_array_new(false, false, sizeof(struct log_tally));
    return totals;
}

static struct account *account_of(struct totals *totals, struct lock *lock)
{
    struct account *account = g_hash_table_lookup(totals->accounts, lock);
    if (!account) {
        account = g_new0(struct account, 1);
        account->lock = lock;
        account->samples = g_array_new(false, false, sizeof(struct sample));
        g_hash_table_insert(totals->accounts, lock, account);
    }
    return account;
}

static const struct recent_site *site_of(struct totals *totals, uint64_t lock_key, uint64_t origin,
                                         uint64_t stack)
{
    uint64_t key = origin << 32 | stack;
    struct recent_site *recent = &totals->recent[(origin * 61 + stack) % RECENT_SITES];
    if (G_LIKELY(recent->site && recent->key == key))
        return recent;
    struct process_loader *loader = totals->loader;
    struct lock *lock = definitions_lock(loader->definitions, lock_key, origin);
    guint sites_before = lock->hold_sites->len;
    *recent = (struct recent_site){
        key, account_of(totals, lock),
        profile_hold_site(loader->profile, lock, definitions_stack(loader->definitions, stack))};
    loader_charge(loader->run, (lock->hold_sites->len - sites_before) * 2 * sizeof *recent->site);
    return recent;
}

/* The counter after that of an origin which is not global counts its instances. */
static bool counts_instances(struct definitions *definitions, uint64_t index)
{
    const struct record_origin *before = index ? definitions_origin(definitions, index - 1) : NULL;
    return before && !(before->flags & LOG_ORIGIN_GLOBAL) &&
           !definitions_origin(definitions, index);
}

void totals_add_count(struct process_loader *loader, const struct record *record)
{
    if (!loader->process->selected || record->count.value == 0)
        return;
    void *index = GSIZE_TO_POINTER(record->count.index);
    struct counter *counter = g_hash_table_lookup(loader->totals->counters, index);
    if (!counter) {
        counter = g_new0(struct counter, 1);
        g_hash_table_insert(loader->totals->counters, index, counter);
    }
    counter->all += record->count.value;
    counter->selected += loader->thread->selected ? record->count.value : 0;
}

static uint64_t instances_of(struct totals *totals, uint64_t index)
{
    struct definitions *definitions = totals->loader->definitions;
    const struct record_origin *origin = definitions_origin(definitions, index);
    if (!origin || definitions_is_inherited(definitions, index))
        return 0;
    if (origin->flags & LOG_ORIGIN_GLOBAL)
        return 1;
    const struct counter *next = g_hash_table_lookup(totals->counters, GSIZE_TO_POINTER(index + 1));
    return next ? next->all : 0;
}

/* So an origin none of whose locks was ever taken adds no instances to its row. */
static void apply_counter(void *key, void *value, void *context)
{
    struct totals *totals = context;
    const struct counter *counter = value;
    uint64_t index = GPOINTER_TO_SIZE(key);
    if (counts_instances(totals->loader->definitions, index))
        return;
    struct lock *lock = definitions_lock(totals->loader->definitions, 0, index);
    lock->instances += instances_of(totals, index);
    lock->acquisitions += counter->selected;
    account_of(totals, lock)->acquisitions += counter->selected;
}

static void add_tally(struct timing *timing, const struct log_tally *tally)
{
    timing_add_many(timing, tally->count, tally->total_ns, tally->max_ns);
}

static void tally_holds(struct process_loader *loader, struct tally_key key,
                        const struct log_tally *tally)
{
    const struct recent_site *recent = site_of(loader->totals, 0, key.subject, key.stack);
    add_tally(&recent->site->hold, tally);
    recent->account->explained += tally->count;
}

static void tally_samples(struct process_loader *loader, struct tally_key key,
                          const struct log_tally *tally)
{
    const struct recent_site *recent = site_of(loader->totals, 0, key.subject, key.stack);
    struct sample sample = {recent->site, *tally};
    g_array_append_val(recent->account->samples, sample);
    recent->account->sampled += (double)tally->count;
}

static void tally_reentries(struct process_loader *loader, struct tally_key key,
                            const struct log_tally *tally)
{
    struct lock *lock = definitions_lock(loader->definitions, 0, key.subject);
    account_of(loader->totals, lock)->explained += tally->count;
}

static void tally_short_blocks(struct process_loader *loader, struct tally_key key,
                               const struct log_tally *tally)
{
    const struct stack *stack = definitions_stack(loader->definitions, key.stack);
    if (key.subject < CALL_COUNT)
        add_tally(&profile_block(loader->profile, key.subject, stack)->timing, tally);
    else
        recording_note_damage(loader->run->recording, "a tally names no known call");
}

/* With no event there is no time, so nobody can be blamed. */
static void tally_dropped_waits(struct process_loader *loader, struct tally_key key,
                                const struct log_tally *tally)
{
    struct lock *lock = definitions_lock(loader->definitions, 0, key.subject);
    const struct stack *stack = definitions_stack(loader->definitions, key.stack);
    add_tally(&lock->wait, tally);
    add_tally(&profile_waiter(loader->profile, lock, stack)->wait, tally);
    lock->unattributed_ns += tally->total_ns;
}

static void apply_tally(struct process_loader *loader, const struct log_tally *tally)
{
    static void (*const kinds[])(struct process_loader *, struct tally_key,
                                 const struct log_tally *) = {
        [LOG_TALLY_HOLD] = tally_holds,
        [LOG_TALLY_SAMPLED_HOLD] = tally_samples,
        [LOG_TALLY_REENTRY] = tally_reentries,
        [LOG_TALLY_SHORT_BLOCK] = tally_short_blocks,
        [LOG_TALLY_DROPPED_WAIT] = tally_dropped_waits,
    };
    struct tally_key key = record_tally_key(tally->key);
    if (key.kind < G_N_ELEMENTS(kinds) && kinds[key.kind])
        kinds[key.kind](loader, key, tally);
}

void totals_add_tally(struct process_loader *loader, const struct record *record)
{
    if (!loader->thread->selected || record->tally.count == 0)
        return;
    g_array_append_val(loader->totals->tallies, record->tally);
    loader_charge(loader->run, sizeof record->tally + sizeof(struct sample));
}

void totals_add_traced_hold(struct process_loader *loader, const struct record *record)
{
    uint64_t start_ns = loader_span(loader, record->traced.time_ns, record->traced.duration_ns);
    if (!loader->thread->selected)
        return;
    const struct recent_site *recent =
        site_of(loader->totals, record->traced.lock, record->traced.origin, record->traced.stack);
    recent->account->explained++;
    uint64_t duration_ns = record->traced.duration_ns;
    if (loader_cut(loader->run, &start_ns, &duration_ns))
        timing_add(&recent->site->hold, duration_ns);
}

void totals_add_open_hold(struct totals *totals, struct lock *lock)
{
    account_of(totals, lock)->explained++;
}

/* Rounds the running sum, not each share, so that the counts add up to `holds` exactly. */
static void scale_samples(const struct account *account, uint64_t holds)
{
    double seen = 0;
    uint64_t given = 0;
    for (guint i = 0; i < account->samples->len; i++) {
        const struct sample *sample = &g_array_index(account->samples, struct sample, i);
        seen += (double)sample->tally.count;
        double due = (double)holds * (seen / account->sampled) + 0.5;
        bool last = i + 1 == account->samples->len || due >= (double)holds;
        uint64_t count = (last ? holds : (uint64_t)due) - given;
        unsigned __int128 total_ns = (unsigned __int128)sample->tally.total_ns * count;
        timing_add_many(&sample->site->hold, count, (uint64_t)(total_ns / sample->tally.count),
                        sample->tally.max_ns);
        given += count;
    }
}

static void settle(void *lock G_GNUC_UNUSED, void *value, void *unused G_GNUC_UNUSED)
{
    const struct account *account = value;
    if (account->acquisitions <= account->explained)
        return;
    account->lock->hold_sampled = true;
    scale_samples(account, account->acquisitions - account->explained);
}

void totals_finish(struct totals *totals)
{
    g_hash_table_foreach(totals->counters, apply_counter, totals);
    EACH_VALUE (const struct log_tally, tally, totals->tallies)
        apply_tally(totals->loader, tally);
    g_hash_table_foreach(totals->accounts, settle, NULL);
    g_hash_table_unref(totals->accounts);
    g_hash_table_unref(totals->counters);
    g_array_unref(totals->tallies);
    g_free(totals);
}
