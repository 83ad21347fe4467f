#include "analysis/pair_map.h"

/* Its record follows it in memory. */
struct key {
    const void *first, *second;
};

static guint hash_key(gconstpointer data)
{
    const struct key *key = data;
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    return (guint)(((uintptr_t)key->first * odd + (uintptr_t)key->second) * odd >> 32);
}

static gboolean keys_equal(gconstpointer first, gconstpointer second)
{
    const struct key *a = first, *b = second;
    return a->first == b->first && a->second == b->second;
}

struct pair_map *pair_map_new(size_t record_size)
{
    struct pair_map *map = g_new(struct pair_map, 1);
    *map = (struct pair_map){g_hash_table_new_full(hash_key, keys_equal, g_free, NULL),
                             g_ptr_array_new(), record_size};
    return map;
}

void pair_map_free(struct pair_map *map)
{
    g_hash_table_unref(map->table);
    g_ptr_array_unref(map->records);
    g_free(map);
}

void *pair_map_find(const struct pair_map *map, const void *first, const void *second)
{
    struct key *key = g_hash_table_lookup(map->table, &(struct key){first, second});
    return key ? key + 1 : NULL;
}

void *pair_map_get(struct pair_map *map, const void *first, const void *second)
{
    void *record = pair_map_find(map, first, second);
    if (record)
        return record;
    struct key *key = g_malloc0(sizeof *key + map->record_size);
    *key = (struct key){first, second};
    g_hash_table_add(map->table, key);
    g_ptr_array_add(map->records, key + 1);
    return key + 1;
}

bool pair_map_add(struct pair_map *map, const void *first, const void *second)
{
    guint before = map->records->len;
    pair_map_get(map, first, second);
    return map->records->len > before;
}
