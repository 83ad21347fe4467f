#include "analysis/counterparts.h"

#include <string.h>

/* A rebuild of stripped code moves every pin; comparing each with all would take too long. */
enum { MAX_CANDIDATES = 256 };

struct matching {
    struct profile *before;
    struct profile *after;
    GHashTable *counterparts;
};

const char *counterparts_site(struct profile *profile, enum call call, const struct stack *stack)
{
    return profile_id(profile, call_name(call), profile_chain(profile, stack), NULL);
}

static const char *lock_name(const struct pin *pin)
{
    return pin->lock ? pin->lock->name : "";
}

static void match_by_id(struct matching *matching)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_POINTER (struct pin, pin, matching->before->pins)
        g_hash_table_insert(earlier, (void *)pin->id, pin);
    EACH_POINTER (struct pin, pin, matching->after->pins) {
        struct pin *counterpart = g_hash_table_lookup(earlier, pin->id);
        if (counterpart)
            g_hash_table_insert(matching->counterparts, pin, counterpart);
    }
}

/* Which of several held locks a block is charged to depends on who happened to wait. */
static void match_by_other_held_lock(struct matching *matching)
{
    struct profile *before = matching->before;
    struct profile *after = matching->after;
    g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_POINTER (struct pin, pin, before->pins) {
        const char *site = counterparts_site(before, pin->call, pin->stack);
        g_hash_table_insert(earlier, (void *)profile_id(before, site, lock_name(pin), NULL), pin);
    }

    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    EACH_VALUE (const struct block_event, event, after->block_events) {
        struct pin *pin = event->pin;
        if (!pin || event->held_count < 2 || g_hash_table_contains(matching->counterparts, pin) ||
            !g_hash_table_add(tried, pin))
            continue;
        const char *site = counterparts_site(after, pin->call, pin->stack);
        for (unsigned index = 0; index < event->held_count; index++) {
            const char *key = profile_id(after, site, event->held[index].lock->name, NULL);
            struct pin *counterpart = g_hash_table_lookup(earlier, key);
            if (counterpart)
                g_hash_table_insert(matching->counterparts, pin, counterpart);
        }
    }
}

/* The program's functions from the blocking call out to the one that holds the lock. */
static GPtrArray *critical_section(const struct pin *pin)
{
    const struct stack *stack = pin->stack;
    uint32_t holder = stack->depth - stack_shared_depth(stack, pin->acquired_at);
    GPtrArray *names = g_ptr_array_new();
    for (uint32_t index = 0; index < stack->depth && (index <= holder || !names->len); index++) {
        if (!stack->frames[index]->runtime)
            g_ptr_array_add(names, (void *)stack->frames[index]->short_name);
    }
    return names;
}

/* Whether one is the other with some functions left out. */
static bool sections_agree(const GPtrArray *one, const GPtrArray *other)
{
    const GPtrArray *shorter = one->len < other->len ? one : other;
    const GPtrArray *longer = one->len < other->len ? other : one;
    unsigned found = 0;
    for (unsigned index = 0; index < longer->len && found < shorter->len; index++)
        found += strcmp(longer->pdata[index], shorter->pdata[found]) == 0;
    return found > 0 && found == shorter->len;
}

static bool is_same_line(const struct frame *one, const struct frame *other)
{
    if (!one || !other || !one->file || !other->file || !one->line || one->line != other->line)
        return false;
    g_autofree char *name = g_path_get_basename(one->file);
    g_autofree char *other_name = g_path_get_basename(other->file);
    return strcmp(name, other_name) == 0;
}

/* A function that was renamed blocks on the line where it did before. */
static bool lines_agree(const struct pin *one, const struct pin *other)
{
    return is_same_line(stack_site(one->stack), stack_site(other->stack)) &&
           is_same_line(stack_site(one->acquired_at), stack_site(other->acquired_at));
}

GHashTable *counterparts_lock_names(const struct profile *profile)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_POINTER (const struct lock, lock, profile->locks)
        g_hash_table_add(names, (void *)lock->name);
    return names;
}

/* Pins in one group can be one pin that moved. A lock that the other profile lacks may have been
 * renamed, so all those count as one. */
static const char *group_of(struct profile *profile, const struct pin *pin, GHashTable *other_locks)
{
    const char *lock = g_hash_table_contains(other_locks, lock_name(pin)) ? lock_name(pin) : "";
    return profile_id(profile, call_name(pin->call), pin->kind == PIN_CARRIER ? "carrier" : "lock",
                      lock, NULL);
}

struct vanished {
    struct pin *pin;
    GPtrArray *section;
};

static void vanished_clear(void *data)
{
    g_ptr_array_unref(((struct vanished *)data)->section);
}

/* The earlier pins that have no counterpart yet, as a GArray of struct vanished for each group. */
static GHashTable *group_vanished(const struct matching *matching)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    EACH_POINTER (struct pin, pin, matching->after->pins)
        g_hash_table_add(taken, g_hash_table_lookup(matching->counterparts, pin));

    g_autoptr(GHashTable) later_locks = counterparts_lock_names(matching->after);
    GHashTable *groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    EACH_POINTER (struct pin, pin, matching->before->pins) {
        if (g_hash_table_contains(taken, pin))
            continue;
        const char *key = group_of(matching->before, pin, later_locks);
        GArray *group = g_hash_table_lookup(groups, key);
        if (!group) {
            group = g_array_new(false, false, sizeof(struct vanished));
            g_array_set_clear_func(group, vanished_clear);
            g_hash_table_insert(groups, (void *)key, group);
        }
        struct vanished vanished = {pin, critical_section(pin)};
        g_array_append_val(group, vanished);
    }
    return groups;
}

/* Only a pin that has vanished can have moved, and only to one place: a second way into a known
 * critical section is new. */
static void match_moved(struct matching *matching)
{
    g_autoptr(GHashTable) groups = group_vanished(matching);
    g_autoptr(GHashTable) earlier_locks = counterparts_lock_names(matching->before);
    EACH_POINTER (struct pin, pin, matching->after->pins) {
        if (g_hash_table_contains(matching->counterparts, pin))
            continue;
        GArray *group = g_hash_table_lookup(groups, group_of(matching->after, pin, earlier_locks));
        if (!group)
            continue;
        g_autoptr(GPtrArray) section = critical_section(pin);
        for (unsigned index = 0; index < MIN(group->len, MAX_CANDIDATES); index++) {
            const struct vanished *vanished = &g_array_index(group, struct vanished, index);
            if (sections_agree(section, vanished->section) || lines_agree(pin, vanished->pin)) {
                g_hash_table_insert(matching->counterparts, pin, vanished->pin);
                g_array_remove_index_fast(group, index);
                break;
            }
        }
    }
}

GHashTable *counterparts_of_pins(struct profile *before, struct profile *after)
{
    struct matching matching = {before, after, g_hash_table_new(NULL, NULL)};
    match_by_id(&matching);
    match_by_other_held_lock(&matching);
    match_moved(&matching);
    return matching.counterparts;
}

/* Pairs each lock of `after` that is still alone with one of `before` that has the same key. */
static void match_locks(struct matching *matching, bool by_id)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    EACH_POINTER (struct lock, lock, matching->after->locks)
        g_hash_table_add(taken, g_hash_table_lookup(matching->counterparts, lock));
    g_autoptr(GHashTable) earlier = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_POINTER (struct lock, lock, matching->before->locks) {
        const char *key = by_id ? lock->id : lock->name;
        if (!g_hash_table_contains(taken, lock) && !g_hash_table_contains(earlier, key))
            g_hash_table_insert(earlier, (void *)key, lock);
    }
    EACH_POINTER (struct lock, lock, matching->after->locks) {
        void *counterpart = NULL;
        if (!g_hash_table_contains(matching->counterparts, lock) &&
            g_hash_table_steal_extended(earlier, by_id ? lock->id : lock->name, NULL, &counterpart))
            g_hash_table_insert(matching->counterparts, lock, counterpart);
    }
}

GHashTable *counterparts_of_locks(struct profile *before, struct profile *after)
{
    struct matching matching = {before, after, g_hash_table_new(NULL, NULL)};
    match_locks(&matching, true);
    match_locks(&matching, false);
    return matching.counterparts;
}
