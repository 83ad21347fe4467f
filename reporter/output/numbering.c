#include "output/numbering.h"

/* A pair is kept in the pointer itself. */
G_STATIC_ASSERT(sizeof(void *) >= sizeof(uint64_t));

void *numbering_pair_key(uint32_t first, uint32_t second)
{
    return (void *)((uintptr_t)first << 32 | second);
}

guint numbering_pair_hash(gconstpointer pair)
{
    return (uintptr_t)pair * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

struct numbering numbering_of_strings(void)
{
    return (struct numbering){g_hash_table_new(g_str_hash, g_str_equal),
                              g_ptr_array_new_with_free_func(g_free)};
}

struct numbering numbering_of_pairs(void)
{
    return (struct numbering){g_hash_table_new(numbering_pair_hash, NULL), g_ptr_array_new()};
}

void numbering_clear(struct numbering *numbering)
{
    g_hash_table_unref(numbering->numbers);
    g_ptr_array_unref(numbering->keys);
}

static uint32_t add_key(struct numbering *numbering, void *key)
{
    g_ptr_array_add(numbering->keys, key);
    g_hash_table_insert(numbering->numbers, key, GUINT_TO_POINTER(numbering->keys->len));
    return numbering->keys->len - 1;
}

uint32_t numbering_string(struct numbering *numbering, const char *text)
{
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(numbering->numbers, text));
    return found ? found - 1 : add_key(numbering, g_strdup(text));
}

uint32_t numbering_pair(struct numbering *numbering, uint32_t first, uint32_t second)
{
    void *pair = numbering_pair_key(first, second);
    uint32_t found = GPOINTER_TO_UINT(g_hash_table_lookup(numbering->numbers, pair));
    return found ? found - 1 : add_key(numbering, pair);
}

/* Most nodes of a tree of stacks come right after their parent, and need no place in the table. */
uint32_t numbering_child(struct numbering *tree, uint32_t parent, uint32_t label)
{
    void *pair = numbering_pair_key(parent, label);
    if (parent + 1 == tree->keys->len)
        g_ptr_array_add(tree->keys, pair);
    return tree->keys->pdata[parent + 1] == pair ? parent + 1 : numbering_pair(tree, parent, label);
}

uint32_t numbering_first(const struct numbering *numbering, uint32_t number)
{
    return (uintptr_t)numbering->keys->pdata[number] >> 32;
}

uint32_t numbering_second(const struct numbering *numbering, uint32_t number)
{
    return (uint32_t)(uintptr_t)numbering->keys->pdata[number];
}
