#include "analysis/digraph.h"

enum { UNSET = UINT32_MAX };

struct digraph *digraph_new(uint32_t node_count)
{
    struct digraph *graph = g_new0(struct digraph, 1);
    graph->node_count = node_count;
    graph->added = g_array_new(false, false, sizeof(struct arc));
    return graph;
}

void digraph_free(struct digraph *graph)
{
    g_array_unref(graph->added);
    g_free(graph->out);
    g_free(graph->in);
    g_free(graph->first_out);
    g_free(graph->first_in);
    g_free(graph->component);
    g_free(graph);
}

void digraph_add(struct digraph *graph, uint32_t from, uint32_t to, const void *reason)
{
    struct arc arc = {from, to, reason};
    g_array_append_val(graph->added, arc);
}

/* A stable counting sort by one end. Returns where each node's arcs begin. */
static uint32_t *sort_arcs(const struct digraph *graph, bool by_source, struct arc **sorted)
{
    const struct arc *arcs = (const void *)graph->added->data;
    uint32_t *first = g_new0(uint32_t, (size_t)graph->node_count + 1);
    *sorted = g_new(struct arc, (size_t)graph->added->len + 1);
    for (guint i = 0; i < graph->added->len; i++)
        first[by_source ? arcs[i].from : arcs[i].to]++;
    for (uint32_t node = 0; node < graph->node_count; node++)
        first[node + 1] += first[node];
    for (guint i = graph->added->len; i-- > 0;)
        (*sorted)[--first[by_source ? arcs[i].from : arcs[i].to]] = arcs[i];
    return first;
}

/* The nodes in the order that a depth-first search leaves them. It keeps its own stack, since a
 * path can be as long as the input. */
static uint32_t *finishing_order(const struct digraph *graph)
{
    uint32_t *order = g_new0(uint32_t, (size_t)graph->node_count + 1), finished = 0;
    g_autofree uint32_t *path = g_new(uint32_t, graph->node_count);
    g_autofree uint32_t *next_arc = g_new(uint32_t, graph->node_count);
    g_autofree bool *seen = g_new0(bool, graph->node_count);
    for (uint32_t root = 0; root < graph->node_count; root++) {
        uint32_t depth = 0, node = root;
        for (;;) {
            if (!seen[node]) {
                seen[node] = true;
                next_arc[depth] = graph->first_out[node];
                path[depth++] = node;
            }
            while (depth > 0 && next_arc[depth - 1] == graph->first_out[path[depth - 1] + 1])
                order[finished++] = path[--depth];
            if (depth == 0)
                break;
            node = graph->out[next_arc[depth - 1]++].to;
        }
    }
    return order;
}

static void mark_component(struct digraph *graph, uint32_t root, uint32_t *pending)
{
    uint32_t count = 0;
    graph->component[root] = root;
    pending[count++] = root;
    while (count > 0) {
        uint32_t node = pending[--count];
        for (uint32_t i = graph->first_in[node]; i < graph->first_in[node + 1]; i++) {
            uint32_t source = graph->in[i].from;
            if (graph->component[source] == UNSET) {
                graph->component[source] = root;
                pending[count++] = source;
            }
        }
    }
}

/* Kosaraju's algorithm. */
void digraph_finish(struct digraph *graph)
{
    graph->first_out = sort_arcs(graph, true, &graph->out);
    graph->first_in = sort_arcs(graph, false, &graph->in);
    graph->component = g_new(uint32_t, graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++)
        graph->component[node] = UNSET;
    g_autofree uint32_t *order = finishing_order(graph);
    g_autofree uint32_t *pending = g_new(uint32_t, graph->node_count);
    for (uint32_t i = graph->node_count; i-- > 0;)
        if (graph->component[order[i]] == UNSET)
            mark_component(graph, order[i], pending);
}

bool digraph_is_on_cycle(const struct digraph *graph, uint32_t node)
{
    EACH_ARC_FROM (arc, graph, node)
        if (graph->component[arc->to] == graph->component[node])
            return true;
    return false;
}

GPtrArray *digraph_shortest_cycle(const struct digraph *graph, uint32_t node)
{
    g_autoptr(GHashTable) reached_by = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(uint32_t));
    g_array_append_val(queue, node);
    for (guint i = 0; i < queue->len; i++) {
        EACH_ARC_FROM (arc, graph, g_array_index(queue, uint32_t, i)) {
            if (graph->component[arc->to] != graph->component[node] ||
                g_hash_table_contains(reached_by, GUINT_TO_POINTER(arc->to)))
                continue;
            g_hash_table_insert(reached_by, GUINT_TO_POINTER(arc->to), (void *)arc);
            if (arc->to != node)
                g_array_append_val(queue, arc->to);
        }
    }

    g_autoptr(GSList) way = NULL;
    const struct arc *arc = g_hash_table_lookup(reached_by, GUINT_TO_POINTER(node));
    while (arc) {
        way = g_slist_prepend(way, (void *)arc);
        arc =
            arc->from == node ? NULL : g_hash_table_lookup(reached_by, GUINT_TO_POINTER(arc->from));
    }
    GPtrArray *cycle = g_ptr_array_new();
    for (GSList *step = way; step; step = step->next)
        g_ptr_array_add(cycle, step->data);
    return cycle;
}

void digraph_add_ancestors(const struct digraph *graph, GArray *nodes)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < nodes->len; i++)
        g_hash_table_add(listed, GUINT_TO_POINTER(g_array_index(nodes, uint32_t, i)));
    for (guint i = 0; i < nodes->len; i++) {
        uint32_t node = g_array_index(nodes, uint32_t, i);
        for (uint32_t at = graph->first_in[node]; at < graph->first_in[node + 1]; at++)
            if (g_hash_table_add(listed, GUINT_TO_POINTER(graph->in[at].from)))
                g_array_append_val(nodes, graph->in[at].from);
    }
}
