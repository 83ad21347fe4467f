/* Numbers strings, or pairs of numbers, from 0 in the order that they are first seen. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct numbering {
    GHashTable *numbers;
    GPtrArray *keys; /* by number */
};

/* It copies the strings. */
struct numbering numbering_of_strings(void);
struct numbering numbering_of_pairs(void);
void numbering_clear(struct numbering *numbering);

uint32_t numbering_string(struct numbering *numbering, const char *text);
uint32_t numbering_pair(struct numbering *numbering, uint32_t first, uint32_t second);
/* For a tree, whose pairs are an earlier pair's number and a label. */
uint32_t numbering_child(struct numbering *tree, uint32_t parent, uint32_t label);

/* The halves of the pair with this number. */
uint32_t numbering_first(const struct numbering *numbering, uint32_t number);
uint32_t numbering_second(const struct numbering *numbering, uint32_t number);

/* For other hash tables whose keys are pairs. */
void *numbering_pair_key(uint32_t first, uint32_t second);
guint numbering_pair_hash(gconstpointer pair);
