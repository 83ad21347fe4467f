/* What a profile keeps to intern and to free its parts. For this folder only. */
#pragma once

#include "profile/profile.h"

struct profile_store {
    GPtrArray *memory; /* every block that profile_alloc has cut from */
    char *unused;
    size_t unused_bytes;

    GHashTable *strings;
    GHashTable *warned;
    GHashTable *frames;
    GHashTable *stacks;
    GHashTable *rows;
    GPtrArray *chains; /* const char * or NULL, by stack index */

    /* The analysis may drop rows and findings from the profile's lists, so they are freed from
     * these. */
    GPtrArray *lists;    /* GPtrArray */
    GPtrArray *timings;  /* struct timing */
    GPtrArray *findings; /* struct finding */
};

/* An empty list that is freed with the profile. */
GPtrArray *store_new_list(struct profile *profile);

GHashTable *store_new_frame_table(void);
GHashTable *store_new_stack_table(void);
GHashTable *store_new_row_table(void);

static inline uint64_t store_hash(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}
