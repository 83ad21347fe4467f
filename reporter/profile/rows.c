#include <string.h>

#include "profile/store.h"

const char *lock_kind_name(enum lock_kind kind)
{
    static const char *const names[LOCK_KIND_COUNT] = {
        [LOCK_MUTEX] = "mutex", [LOCK_RWLOCK] = "rwlock",   [LOCK_SPIN] = "spinlock",
        [LOCK_FILE] = "file",   [LOCK_MONITOR] = "monitor", [LOCK_CONCURRENT] = "concurrent"};
    return names[kind];
}

enum row_kind {
    ROW_LOCK,
    ROW_WAITER,
    ROW_HOLDER,
    ROW_PAIR,
    ROW_SITE,
    ROW_PIN,
    ROW_BLOCK,
    ROW_WAKER
};

/* All rows share one table. A row follows its key in memory. */
struct row_key {
    uintptr_t kind;
    const void *parts[3];
};

static guint hash_key(gconstpointer data)
{
    const struct row_key *key = data;
    uint64_t hash = key->kind;
    for (size_t i = 0; i < G_N_ELEMENTS(key->parts); i++)
        hash = store_hash(hash, (uintptr_t)key->parts[i]);
    return (guint)hash;
}

static gboolean keys_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(struct row_key)) == 0;
}

GHashTable *store_new_row_table(void)
{
    return g_hash_table_new(hash_key, keys_equal);
}

static void *find_row(struct profile *profile, const struct row_key *key)
{
    struct row_key *known = g_hash_table_lookup(profile->store->rows, key);
    return known ? known + 1 : NULL;
}

static void *add_row(struct profile *profile, const struct row_key *key, size_t size,
                     GPtrArray *list)
{
    struct row_key *copy = profile_alloc(profile, sizeof *key + size);
    *copy = *key;
    g_hash_table_add(profile->store->rows, copy);
    g_ptr_array_add(list, copy + 1);
    return copy + 1;
}

static void own_timing(struct profile *profile, struct timing *timing)
{
    g_ptr_array_add(profile->store->timings, timing);
}

struct lock *profile_lock(struct profile *profile, const char *id, const char *name,
                          enum lock_kind kind)
{
    id = profile_intern(profile, id);
    struct row_key key = {ROW_LOCK, {id}};
    struct lock *lock = find_row(profile, &key);
    if (lock)
        return lock;
    lock = add_row(profile, &key, sizeof *lock, profile->locks);
    lock->id = id;
    lock->name = profile_intern(profile, name);
    lock->kind = kind;
    lock->origin = profile->no_stack;
    lock->selected = true;
    lock->waiters = store_new_list(profile);
    lock->holders = store_new_list(profile);
    lock->pairs = store_new_list(profile);
    lock->hold_sites = store_new_list(profile);
    own_timing(profile, &lock->wait);
    own_timing(profile, &lock->hold);
    return lock;
}

struct waiter *profile_waiter(struct profile *profile, struct lock *lock, const struct stack *stack)
{
    struct row_key key = {ROW_WAITER, {lock, stack}};
    struct waiter *waiter = find_row(profile, &key);
    if (waiter)
        return waiter;
    waiter = add_row(profile, &key, sizeof *waiter, lock->waiters);
    waiter->stack = stack;
    own_timing(profile, &waiter->wait);
    return waiter;
}

struct holder *profile_holder(struct profile *profile, struct lock *lock, const struct stack *stack,
                              const struct stack *acquired_at)
{
    struct row_key key = {ROW_HOLDER, {lock, stack, acquired_at}};
    struct holder *holder = find_row(profile, &key);
    if (holder)
        return holder;
    holder = add_row(profile, &key, sizeof *holder, lock->holders);
    holder->stack = stack;
    holder->acquired_at = acquired_at;
    return holder;
}

struct blame_pair *profile_pair(struct profile *profile, struct lock *lock,
                                const struct waiter *waiter, const struct holder *holder)
{
    struct row_key key = {ROW_PAIR, {lock, waiter, holder}};
    struct blame_pair *pair = find_row(profile, &key);
    if (pair)
        return pair;
    pair = add_row(profile, &key, sizeof *pair, lock->pairs);
    pair->waiter = waiter;
    pair->holder = holder;
    return pair;
}

struct hold_site *profile_hold_site(struct profile *profile, struct lock *lock,
                                    const struct stack *acquired_at)
{
    struct row_key key = {ROW_SITE, {lock, acquired_at}};
    struct hold_site *site = find_row(profile, &key);
    if (site)
        return site;
    site = add_row(profile, &key, sizeof *site, lock->hold_sites);
    site->acquired_at = acquired_at;
    own_timing(profile, &site->hold);
    return site;
}

struct pin *profile_pin(struct profile *profile, const char *id)
{
    id = profile_intern(profile, id);
    struct row_key key = {ROW_PIN, {id}};
    struct pin *pin = find_row(profile, &key);
    if (pin)
        return pin;
    pin = add_row(profile, &key, sizeof *pin, profile->pins);
    pin->id = id;
    pin->stack = pin->acquired_at = profile->no_stack;
    pin->threads = store_new_list(profile);
    own_timing(profile, &pin->timing);
    return pin;
}

struct block *profile_block(struct profile *profile, enum call call, const struct stack *stack)
{
    struct row_key key = {ROW_BLOCK, {GUINT_TO_POINTER(call), stack}};
    struct block *block = find_row(profile, &key);
    if (block)
        return block;
    block = add_row(profile, &key, sizeof *block, profile->blocks);
    block->call = call;
    block->stack = stack;
    block->woken_by = store_new_list(profile);
    own_timing(profile, &block->timing);
    return block;
}

struct waker *profile_waker(struct profile *profile, struct block *block, const struct stack *stack)
{
    struct row_key key = {ROW_WAKER, {block, stack}};
    struct waker *waker = find_row(profile, &key);
    if (waker)
        return waker;
    waker = add_row(profile, &key, sizeof *waker, block->woken_by);
    waker->stack = stack;
    return waker;
}
