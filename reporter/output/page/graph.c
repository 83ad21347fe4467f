#include "output/page/graph.h"

/* Adds one profile to a graph. */
struct builder {
    struct graph *graph;
    bool before;
    double scale;
    enum view view;
    const struct samples *waits;
    GHashTable *rows;       /* a pin or block -> its position + 1 */
    uint32_t *known_frames; /* by a frame's index and whether it is under a lock: its number + 1 */
    GArray *steps;
};

const char *graph_label_name(const struct graph *graph, uint32_t label)
{
    return (const char *)graph->labels.keys->pdata[label] + 2;
}

bool graph_label_is_runtime(const struct graph *graph, uint32_t label)
{
    return ((const char *)graph->labels.keys->pdata[label])[1] == '1';
}

enum step_kind graph_label_kind(const struct graph *graph, uint32_t label)
{
    return *(const char *)graph->labels.keys->pdata[label] - '0';
}

static char *frame_place(const struct frame *frame)
{
    if (frame->file && frame->line)
        return g_strdup_printf("%s:%u", frame->file, frame->line);
    return g_strdup(frame->file ? frame->file : frame->module);
}

static char *lock_place(const struct sample *sample)
{
    if (sample->acquired_at && sample->acquired_at->depth)
        return g_strconcat("taken in ", stack_site_text(sample->acquired_at), NULL);
    return g_strdup(lock_kind_name(sample->lock->kind));
}

static uint32_t number_frame(struct graph *graph, const struct sample *sample,
                             const struct step *step)
{
    g_autofree char *label = NULL, *place = NULL;
    if (step->frame) {
        label =
            g_strdup_printf("%d%d%s", step->kind, step->frame->runtime, step->frame->short_name);
        place = frame_place(step->frame);
    } else if (step->kind == STEP_LOCK) {
        label = g_strdup_printf("%d0%s", step->kind, sample->lock->name);
        place = lock_place(sample);
    } else {
        label = g_strdup_printf("%d0%s()", step->kind, call_name(sample->call));
        place = g_strdup(sample->peer);
    }
    return numbering_pair(&graph->frames, numbering_string(&graph->labels, label),
                          numbering_string(&graph->places, place ? place : ""));
}

static uint32_t frame_of(struct builder *builder, const struct sample *sample,
                         const struct step *step)
{
    if (!step->frame)
        return number_frame(builder->graph, sample, step);
    uint32_t *known =
        &builder->known_frames[2 * step->frame->index + (step->kind == STEP_UNDER_LOCK)];
    if (!*known)
        *known = number_frame(builder->graph, sample, step) + 1;
    return *known - 1;
}

static int32_t number_lock(struct graph *graph, const struct lock *lock)
{
    if (!lock)
        return -1;
    uint32_t number = numbering_string(&graph->lock_ids, lock->id);
    if (number == graph->lock_names->len)
        g_ptr_array_add(graph->lock_names, (void *)lock->name);
    return number;
}

static void add_sample(struct builder *builder, const struct sample *sample)
{
    struct graph *graph = builder->graph;
    struct graph_sample added = {
        .sample = sample,
        .ns = builder->scale == 1 ? sample->ns : (uint64_t)((double)sample->ns * builder->scale),
        .node = GRAPH_ROOT,
        .lock = number_lock(graph, sample->lock),
        .row = GPOINTER_TO_INT(g_hash_table_lookup(builder->rows, sample->row)) - 1,
        .before = builder->before,
    };
    sample_path(sample, builder->steps);
    EACH_VALUE (const struct step, step, builder->steps)
        added.node = numbering_child(&graph->nodes, added.node, frame_of(builder, sample, step));
    g_array_append_val(graph->views[builder->view], added);
}

static void add_occurrence(void *context, const struct sample *sample,
                           const struct occurrence *occurrence)
{
    struct builder *builder = context;
    struct graph *graph = builder->graph;
    struct span span = {
        .row = sample->index,
        .start_ns = occurrence->start_ns - MIN(occurrence->start_ns, graph->origin_ns),
        .length_ns = occurrence->duration_ns,
        .ns = occurrence->ns,
        .count = occurrence->count,
    };
    if (occurrence->delay) {
        const struct sample *waiter = samples_find_delayed(builder->waits, occurrence->delay);
        span.row =
            numbering_pair(&graph->delays, waiter ? waiter->index : UINT32_MAX, sample->index);
    }
    spans_add(&graph->spans[builder->view], span);
}

static void number_rows(GHashTable *rows, const GPtrArray *list)
{
    for (guint i = 0; i < list->len; i++)
        g_hash_table_insert(rows, list->pdata[i], GUINT_TO_POINTER(i + 1));
}

static void add_profile(struct graph *graph, const struct profile *profile, bool before,
                        double scale)
{
    g_autoptr(GHashTable) rows = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *known_frames = g_new0(uint32_t, 2 * (size_t)profile->frames->len + 1);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct step));
    struct builder builder = {graph, before, scale, .rows = rows, known_frames, steps};
    number_rows(rows, profile->pins);
    number_rows(rows, profile->blocks);
    EACH_POINTER (const struct lock, lock, profile->locks)
        number_lock(graph, lock);

    G_STATIC_ASSERT(VIEW_WAITS < VIEW_BLAME);
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        builder.view = view;
        struct samples *samples = graph->comparison
                                      ? samples_of_rows(profile, view)
                                      : samples_of_events(profile, view, add_occurrence, &builder);
        g_ptr_array_add(graph->sources, samples);
        if (view == VIEW_WAITS)
            builder.waits = samples;
        /* A saved report has no stacks for holds, so they cannot be compared. */
        if (view != VIEW_HOLDS || !graph->comparison)
            EACH_POINTER (const struct sample, sample, samples->list)
                add_sample(&builder, sample);
    }
}

static struct graph *graph_new(uint64_t origin_ns, uint64_t end_ns)
{
    struct graph *graph = g_new(struct graph, 1);
    *graph = (struct graph){
        .origin_ns = origin_ns,
        .duration_ns = end_ns - origin_ns,
        .labels = numbering_of_strings(),
        .places = numbering_of_strings(),
        .frames = numbering_of_pairs(),
        .nodes = numbering_of_pairs(),
        .lock_ids = numbering_of_strings(),
        .lock_names = g_ptr_array_new(),
        .delays = numbering_of_pairs(),
        .sources = g_ptr_array_new_with_free_func((GDestroyNotify)samples_free),
    };
    numbering_string(&graph->places, "");
    numbering_pair(&graph->nodes, GRAPH_ROOT, UINT32_MAX);
    for (enum view view = 0; view < VIEW_COUNT; view++)
        graph->views[view] = g_array_new(FALSE, FALSE, sizeof(struct graph_sample));
    for (size_t i = 0; i < G_N_ELEMENTS(graph->spans); i++)
        graph->spans[i] = spans_new(graph->duration_ns);
    return graph;
}

struct graph *graph_of_report(const struct profile *profile)
{
    uint64_t origin_ns = 0, end_ns = 0;
    EACH_POINTER (const struct run, run, profile->runs) {
        origin_ns = run == profile->runs->pdata[0] ? run->start_ns : origin_ns;
        end_ns = MAX(run->end_ns, run->start_ns);
    }
    struct graph *graph = graph_new(origin_ns, end_ns);
    add_profile(graph, profile, false, 1);
    spans_shrink(graph->spans, G_N_ELEMENTS(graph->spans));
    return graph;
}

struct graph *graph_of_comparison(const struct profile *before, const struct profile *after,
                                  double before_scale)
{
    struct graph *graph = graph_new(0, 0);
    graph->comparison = true;
    add_profile(graph, after, false, 1);
    add_profile(graph, before, true, before_scale);
    return graph;
}

void graph_free(struct graph *graph)
{
    struct numbering *numberings[] = {&graph->labels, &graph->places,   &graph->frames,
                                      &graph->nodes,  &graph->lock_ids, &graph->delays};
    for (size_t i = 0; i < G_N_ELEMENTS(numberings); i++)
        numbering_clear(numberings[i]);
    for (enum view view = 0; view < VIEW_COUNT; view++)
        g_array_unref(graph->views[view]);
    for (size_t i = 0; i < G_N_ELEMENTS(graph->spans); i++)
        spans_clear(&graph->spans[i]);
    g_ptr_array_unref(graph->lock_names);
    g_ptr_array_unref(graph->sources);
    g_free(graph);
}
