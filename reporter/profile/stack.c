#include <string.h>

#include "profile/store.h"

/* Stands before the stack in memory, and lets a caller's array be looked up without a copy. */
struct stack_key {
    const struct frame *const *frames;
    size_t depth;
};

static guint hash_key(gconstpointer data)
{
    const struct stack_key *key = data;
    uint64_t hash = key->depth;
    for (size_t i = 0; i < key->depth; i++)
        hash = store_hash(hash, (uintptr_t)key->frames[i]);
    return (guint)hash;
}

static gboolean keys_equal(gconstpointer first, gconstpointer second)
{
    const struct stack_key *a = first, *b = second;
    return a->depth == b->depth &&
           (a->depth == 0 || memcmp(a->frames, b->frames, a->depth * sizeof *a->frames) == 0);
}

GHashTable *store_new_stack_table(void)
{
    return g_hash_table_new(hash_key, keys_equal);
}

const struct stack *profile_stack(struct profile *profile, const struct frame *const *frames,
                                  uint32_t depth)
{
    struct stack_key *key =
        g_hash_table_lookup(profile->store->stacks, &(struct stack_key){frames, depth});
    if (key)
        return (struct stack *)(key + 1);
    key = profile_alloc(profile, sizeof *key + sizeof(struct stack) + depth * sizeof *frames);
    struct stack *stack = (struct stack *)(key + 1);
    stack->index = profile->stacks->len;
    stack->depth = depth;
    for (uint32_t i = 0; i < depth; i++)
        stack->frames[i] = frames[i];
    *key = (struct stack_key){stack->frames, depth};
    g_hash_table_add(profile->store->stacks, key);
    g_ptr_array_add(profile->stacks, stack);
    g_ptr_array_add(profile->store->chains, NULL);
    return stack;
}

static bool is_own(const struct frame *frame)
{
    return !frame->runtime && !frame->wrapper;
}

static const char *make_chain(struct profile *profile, const struct stack *stack)
{
    /* With no frame of the program's own, the others are all that tells stacks apart. */
    bool has_own = stack->depth > 0 && is_own(stack_site(stack));
    g_autoptr(GString) chain = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < stack->depth; i++) {
        const struct frame *frame = stack->frames[i];
        if (has_own ? !is_own(frame) : !frame->function)
            continue;
        if (g_hash_table_add(seen, (char *)frame->short_name))
            g_string_append(g_string_append(chain, chain->len ? ";" : ""), frame->short_name);
    }
    return profile_intern(profile, chain->str);
}

const char *profile_chain(struct profile *profile, const struct stack *stack)
{
    GPtrArray *chains = profile->store->chains;
    if (!chains->pdata[stack->index])
        chains->pdata[stack->index] = (char *)make_chain(profile, stack);
    return chains->pdata[stack->index];
}

uint32_t stack_site_depth(const struct stack *stack)
{
    for (uint32_t i = 0; i < stack->depth; i++)
        if (is_own(stack->frames[i]))
            return i;
    return 0;
}

const struct frame *stack_site(const struct stack *stack)
{
    return stack->depth > 0 ? stack->frames[stack_site_depth(stack)] : NULL;
}

const char *stack_site_text(const struct stack *stack)
{
    return stack->depth > 0 ? stack_site(stack)->text : "an unknown place";
}

bool stack_is_stripped(const struct stack *stack)
{
    for (uint32_t i = 0; i < stack->depth; i++) {
        const struct frame *frame = stack->frames[i];
        if (!frame->function && frame->module && !frame->runtime)
            return true;
    }
    return false;
}

bool frames_share_function(const struct frame *a, const struct frame *b)
{
    return a->name == b->name && a->module == b->module;
}

/* The outermost frame of `acquired_at` is at `outer` in `stack`. Callers must be at the same line;
 * the first function that has moved on was running too. Returns how many frames match. */
static uint32_t matching_frames(const struct stack *stack, uint32_t outer,
                                const struct stack *acquired_at)
{
    uint32_t count = 0;
    while (count <= outer && count < acquired_at->depth) {
        const struct frame *now = stack->frames[outer - count];
        const struct frame *then = acquired_at->frames[acquired_at->depth - 1 - count];
        if (now != then)
            return count + frames_share_function(now, then);
        count++;
    }
    return count;
}

uint32_t stack_shared_depth(const struct stack *stack, const struct stack *acquired_at)
{
    /* `acquired_at` may lack its outer frames, so it can begin anywhere. */
    for (uint32_t skipped = 0; skipped < stack->depth; skipped++) {
        uint32_t count = matching_frames(stack, stack->depth - 1 - skipped, acquired_at);
        if (count > 0)
            return skipped + count;
    }
    return 0;
}

bool stack_is_class_loading(const struct stack *stack)
{
    for (uint32_t i = 0; i < stack->depth && stack->frames[i]->runtime; i++) {
        const char *name = stack->frames[i]->name;
        if (g_str_has_prefix(name, "jdk.internal.loader.") ||
            g_str_has_prefix(name, "java.lang.ClassLoader.") || g_str_has_suffix(name, ".<clinit>"))
            return true;
    }
    return false;
}

bool stack_is_hotspots(const struct stack *stack)
{
    return stack->depth > 0 && g_strcmp0(stack->frames[0]->module, "libjvm.so") == 0;
}
