/* Finishes the rows' timings, and sorts rows and findings worst first. GLib's sort is stable. */
#include <string.h>

#include "analysis/steps.h"

#define ROWS(type) const type *a = *(const type *const *)first, *b = *(const type *const *)second
#define LARGER_FIRST(field)   \
    if (a->field != b->field) \
    return COMPARE(b->field, a->field)
#define SMALLER_FIRST(field)  \
    if (a->field != b->field) \
    return COMPARE(a->field, b->field)

static int compare_locks(const void *first, const void *second)
{
    ROWS(struct lock);
    LARGER_FIRST(wait.total_ns);
    LARGER_FIRST(hold.total_ns);
    LARGER_FIRST(acquisitions);
    return strcmp(a->id, b->id);
}

static int compare_waiters(const void *first, const void *second)
{
    ROWS(struct waiter);
    return COMPARE(b->wait.total_ns, a->wait.total_ns);
}

static int compare_holders(const void *first, const void *second)
{
    ROWS(struct holder);
    LARGER_FIRST(blamed_ns);
    return COMPARE(b->caused_ns, a->caused_ns);
}

static int compare_pairs(const void *first, const void *second)
{
    ROWS(struct blame_pair);
    return COMPARE(b->blamed_ns, a->blamed_ns);
}

static int compare_hold_sites(const void *first, const void *second)
{
    ROWS(struct hold_site);
    return COMPARE(b->hold.total_ns, a->hold.total_ns);
}

uint64_t pin_harm_ns(const struct pin *pin)
{
    return pin->kind == PIN_CARRIER ? pin->timing.total_ns : pin->blamed_ns;
}

static int compare_pins(const void *first, const void *second)
{
    ROWS(struct pin);
    if (pin_harm_ns(a) != pin_harm_ns(b))
        return COMPARE(pin_harm_ns(b), pin_harm_ns(a));
    LARGER_FIRST(timing.total_ns);
    return strcmp(a->id, b->id);
}

static int compare_blocks(const void *first, const void *second)
{
    ROWS(struct block);
    return COMPARE(b->timing.total_ns, a->timing.total_ns);
}

static int compare_wakers(const void *first, const void *second)
{
    ROWS(struct waker);
    return COMPARE(b->total_ns, a->total_ns);
}

static int compare_findings(const void *first, const void *second)
{
    ROWS(struct finding);
    SMALLER_FIRST(severity);
    LARGER_FIRST(harm_ns);
    return COMPARE(a->kind, b->kind);
}

static void rank_lock(struct lock *lock)
{
    timing_finish(&lock->wait);
    timing_finish(&lock->hold);
    EACH_POINTER (struct waiter, waiter, lock->waiters)
        timing_finish(&waiter->wait);
    EACH_POINTER (struct hold_site, site, lock->hold_sites)
        timing_finish(&site->hold);
    g_ptr_array_sort(lock->waiters, compare_waiters);
    g_ptr_array_sort(lock->holders, compare_holders);
    g_ptr_array_sort(lock->pairs, compare_pairs);
    g_ptr_array_sort(lock->hold_sites, compare_hold_sites);
}

void rank_rows(struct profile *profile)
{
    EACH_POINTER (struct lock, lock, profile->locks)
        rank_lock(lock);
    EACH_POINTER (struct pin, pin, profile->pins)
        timing_finish(&pin->timing);
    EACH_POINTER (struct block, block, profile->blocks) {
        timing_finish(&block->timing);
        g_ptr_array_sort(block->woken_by, compare_wakers);
    }
    g_ptr_array_sort(profile->locks, compare_locks);
    g_ptr_array_sort(profile->pins, compare_pins);
    g_ptr_array_sort(profile->blocks, compare_blocks);
}

void rank_findings(struct profile *profile)
{
    g_ptr_array_sort(profile->findings, compare_findings);
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    REMOVE_POINTERS(struct finding, finding, profile->findings,
                    !g_hash_table_add(ids, (void *)finding->id));
}
