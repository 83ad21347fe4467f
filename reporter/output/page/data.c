/* The data for the page's scripts: JSON, a NUL, then columns of numbers; all gzipped, in base64.
 * web/data.js describes it, and web/columns.js reads it. */
#include <jansson.h>

#include "output/gzip.h"
#include "output/page/page.h"

/* web/columns.js has the same numbers. */
enum column_flag {
    INDEXES = 0,
    AMOUNTS = 1 << 0, /* they may need more than 31 bits */
    RISING = 1 << 1,  /* each is stored as the difference from the one before */
};

/* Seven bits to a byte, lowest first, with the sign in the lowest bit. */
static void append_number(GString *bytes, int64_t number)
{
    uint64_t rest = number < 0 ? 2 * (uint64_t)-number - 1 : 2 * (uint64_t)number;
    for (; rest >= 128; rest >>= 7)
        g_string_append_c(bytes, (char)(rest | 128));
    g_string_append_c(bytes, (char)rest);
}

static void refer_to_column(json_t *object, const char *key, size_t offset, guint count, int flags)
{
    json_object_set_new(object, key,
                        json_pack("{sI sI si}", "columnAt", (json_int_t)offset, "length",
                                  (json_int_t)count, "flags", flags));
}

/* Adds to `object` a column of `expression`, for each `i` below `count`. */
#define COLUMN(bytes, object, key, flags, count, expression)      \
    do {                                                          \
        refer_to_column(object, key, (bytes)->len, count, flags); \
        int64_t base = 0;                                         \
        for (guint i = 0; i < (count); i++) {                     \
            int64_t value = (int64_t)(expression);                \
            append_number(bytes, value - base);                   \
            base = (flags)&RISING ? value : 0;                    \
        }                                                         \
    } while (0)

/* The same for an array of JSON values. */
#define LIST(object, key, count, expression)           \
    do {                                               \
        json_t *values = json_array();                 \
        for (guint i = 0; i < (count); i++)            \
            json_array_append_new(values, expression); \
        json_object_set_new(object, key, values);      \
    } while (0)

static json_t *add_object(json_t *parent, const char *key)
{
    json_t *object = json_object();
    json_object_set_new(parent, key, object);
    return object;
}

static int by_row_and_time(gconstpointer first, gconstpointer second)
{
    const struct span *a = first, *b = second;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void add_spans(GString *bytes, json_t *table, const struct spans *spans)
{
    g_autoptr(GArray) sorted = g_array_copy(spans->list);
    g_array_sort(sorted, by_row_and_time);
    const struct span *list = (const void *)sorted->data;
    guint count = sorted->len;
    json_t *object = add_object(table, "spans");
    COLUMN(bytes, object, "row", RISING, count, list[i].row);
    COLUMN(bytes, object, "start", AMOUNTS | RISING, count, list[i].start_ns);
    COLUMN(bytes, object, "length", AMOUNTS, count, list[i].length_ns);
    COLUMN(bytes, object, "gaps", AMOUNTS, count, list[i].length_ns - list[i].ns);
    COLUMN(bytes, object, "count", AMOUNTS, count, list[i].count);
}

static int64_t thread_number(const struct graph *graph, const struct sample *sample)
{
    return sample->thread && !graph->comparison ? (int64_t)sample->thread->index : -1;
}

static void add_view(GString *bytes, json_t *views, const struct graph *graph, enum view view)
{
    const struct graph_sample *list = (const void *)graph->views[view]->data;
    guint count = graph->views[view]->len;
    json_t *object = add_object(views, view_name(view));
    COLUMN(bytes, object, "node", RISING, count, list[i].node);
    COLUMN(bytes, object, "thread", INDEXES, count, thread_number(graph, list[i].sample));
    COLUMN(bytes, object, "lock", INDEXES, count, list[i].lock);
    COLUMN(bytes, object, "row", INDEXES, count, list[i].row);
    COLUMN(bytes, object, "idle", INDEXES, count, list[i].sample->idle);
    COLUMN(bytes, object, "ns", AMOUNTS, count, list[i].ns);
    COLUMN(bytes, object, "count", AMOUNTS, count, list[i].sample->count);
    COLUMN(bytes, object, "before", INDEXES, count, list[i].before);
    if (view != VIEW_BLAME)
        add_spans(bytes, object, &graph->spans[view]);
}

static void add_delays(GString *bytes, json_t *data, const struct graph *graph)
{
    const struct numbering *pairs = &graph->delays;
    json_t *object = add_object(data, "delays");
    COLUMN(bytes, object, "waits", RISING, pairs->keys->len, (int32_t)numbering_first(pairs, i));
    COLUMN(bytes, object, "blame", RISING, pairs->keys->len, numbering_second(pairs, i));
    add_spans(bytes, object, &graph->spans[VIEW_BLAME]);
}

static void add_tree(GString *bytes, json_t *data, const struct graph *graph)
{
    const struct numbering *frames = &graph->frames, *nodes = &graph->nodes;
    LIST(data, "places", graph->places.keys->len, json_string(graph->places.keys->pdata[i]));
    json_t *object = add_object(data, "labels");
    LIST(object, "name", graph->labels.keys->len, json_string(graph_label_name(graph, i)));
    COLUMN(bytes, object, "kind", INDEXES, graph->labels.keys->len, graph_label_kind(graph, i));
    COLUMN(bytes, object, "runtime", INDEXES, graph->labels.keys->len,
           graph_label_is_runtime(graph, i));
    object = add_object(data, "frames");
    COLUMN(bytes, object, "label", RISING, frames->keys->len, numbering_first(frames, i));
    COLUMN(bytes, object, "place", RISING, frames->keys->len, numbering_second(frames, i));
    object = add_object(data, "nodes");
    COLUMN(bytes, object, "back", INDEXES, nodes->keys->len, i - numbering_first(nodes, i));
    COLUMN(bytes, object, "frame", INDEXES, nodes->keys->len, i ? numbering_second(nodes, i) : 0);
}

static json_t *thread_json(const struct thread *thread)
{
    return json_pack("{ss sI sI}", "name", thread->name, "tid", (json_int_t)thread->tid, "process",
                     (json_int_t)thread->process->index);
}

static json_t *process_json(const struct process *process)
{
    return json_sprintf("%s (%u)", process->command, process->pid);
}

static json_t *focus_json(GString *bytes, const struct focus *focus)
{
    json_t *object = json_pack("{ss ss?}", "title", focus->title, "view",
                               focus->view == VIEW_COUNT ? NULL : view_name(focus->view));
    COLUMN(bytes, object, "samples", RISING, focus->samples->len,
           g_array_index(focus->samples, uint32_t, i));
    const GPtrArray *threads = focus->finding->threads;
    COLUMN(bytes, object, "threads", RISING, threads->len,
           ((const struct thread *)threads->pdata[i])->index);
    return object;
}

static json_t *data_json(GString *bytes, const struct page *page)
{
    const struct graph *graph = page->graph;
    const struct profile *profile = page->profile;
    json_t *data =
        json_pack("{sb ss sI sI}", "comparison", graph->comparison, "firstView",
                  view_name(focus_first_view(page->focuses, graph)), "durationNs",
                  (json_int_t)graph->duration_ns, "stepNs", (json_int_t)graph->spans->step_ns);
    LIST(data, "threads", profile->threads->len, thread_json(profile->threads->pdata[i]));
    LIST(data, "processes", profile->processes->len, process_json(profile->processes->pdata[i]));
    LIST(data, "locks", graph->lock_names->len, json_string(graph->lock_names->pdata[i]));
    LIST(data, "findings", page->focuses->len,
         focus_json(bytes, &g_array_index(page->focuses, struct focus, i)));
    add_tree(bytes, data, graph);
    add_delays(bytes, data, graph);
    json_t *views = add_object(data, "views");
    for (enum view view = 0; view < VIEW_COUNT; view++)
        add_view(bytes, views, graph, view);
    return data;
}

void page_write_data(const struct page *page)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    json_t *data = data_json(bytes, page);
    char *json = json_dumps(data, JSON_COMPACT);
    g_string_prepend_len(bytes, json, (gssize)strlen(json) + 1);
    free(json);
    json_decref(data);
    g_autoptr(GBytes) compressed = gzip_compress(bytes->str, bytes->len);
    g_autofree char *base64 =
        g_base64_encode(g_bytes_get_data(compressed, NULL), g_bytes_get_size(compressed));
    fputs(base64, page->file);
}
