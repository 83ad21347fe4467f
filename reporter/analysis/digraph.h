/* A directed graph over the numbers below `node_count`: its cycles, and what leads to a node. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct arc {
    uint32_t from;
    uint32_t to;
    const void *reason; /* the caller's own */
};

struct digraph {
    uint32_t node_count;
    GArray *added; /* struct arc */

    /* Set by digraph_finish. The arcs out of node n are out[first_out[n] ... first_out[n + 1]). */
    struct arc *out, *in;
    uint32_t *first_out, *first_in;
    uint32_t *component; /* equal for nodes that can reach each other */
};

typedef struct digraph Digraph;
struct digraph *digraph_new(uint32_t node_count);
void digraph_free(struct digraph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Digraph, digraph_free)

void digraph_add(struct digraph *graph, uint32_t from, uint32_t to, const void *reason);
/* Call once, after the last digraph_add and before all below. */
void digraph_finish(struct digraph *graph);

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name takes none */
#define EACH_ARC_FROM(item, graph, node)                                   \
    for (const struct arc *item = (graph)->out + (graph)->first_out[node]; \
         item < (graph)->out + (graph)->first_out[(node) + 1]; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

bool digraph_is_on_cycle(const struct digraph *graph, uint32_t node);
/* The arcs of a shortest way from `node` back to itself, in order; empty if there is none. */
GPtrArray *digraph_shortest_cycle(const struct digraph *graph, uint32_t node);
/* Appends to `nodes` (uint32_t) all others from which one of them can be reached. */
void digraph_add_ancestors(const struct digraph *graph, GArray *nodes);
