/* A map from two pointers or numbers to a zeroed record. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct pair_map {
    GHashTable *table;
    GPtrArray *records; /* in the order they were added, which keeps output deterministic */
    size_t record_size;
} PairMap;

struct pair_map *pair_map_new(size_t record_size);
void pair_map_free(struct pair_map *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PairMap, pair_map_free)

/* NULL if there is none. */
void *pair_map_find(const struct pair_map *map, const void *first, const void *second);
/* Adds it if there is none. */
void *pair_map_get(struct pair_map *map, const void *first, const void *second);
/* For use as a set: whether the pair was new. */
bool pair_map_add(struct pair_map *map, const void *first, const void *second);
