/* What a page's flame graphs and timeline are drawn from: every view's samples, on one tree. */
#pragma once

#include "output/numbering.h"
#include "output/page/spans.h"
#include "output/sample_path.h"

enum { GRAPH_ROOT = 0 };

struct graph_sample {
    const struct sample *sample;
    uint64_t ns; /* scaled, in a comparison */
    uint32_t node;
    int32_t lock; /* in `lock_names`, or -1 */
    int32_t row;  /* in the profile's pins or blocks, or -1 */
    bool before;
};

typedef struct graph {
    bool comparison;
    uint64_t origin_ns;
    uint64_t duration_ns;

    struct numbering labels; /* what a box says, after digits for its kind and `runtime` */
    struct numbering places; /* "file:line" or a peer; the first is "" */
    struct numbering frames; /* a label and a place */
    struct numbering nodes;  /* a parent, which is an earlier node, and a frame */
    struct numbering lock_ids;
    GPtrArray *lock_names; /* in a report, in the order of the profile's locks */

    GArray *views[VIEW_COUNT];      /* struct graph_sample */
    struct numbering delays;        /* a sample of the waits, or -1, and one of the blame */
    struct spans spans[VIEW_COUNT]; /* their rows are samples; in the blame view, delays */
    GPtrArray *sources;             /* struct samples */
} Graph;

struct graph *graph_of_report(const struct profile *profile);
struct graph *graph_of_comparison(const struct profile *before, const struct profile *after,
                                  double before_scale);
void graph_free(struct graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

const char *graph_label_name(const struct graph *graph, uint32_t label);
bool graph_label_is_runtime(const struct graph *graph, uint32_t label);
enum step_kind graph_label_kind(const struct graph *graph, uint32_t label);
