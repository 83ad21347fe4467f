/* The data for the page's scripts, as gzipped JSON in base64. web/data.js describes it. Big columns
 * are written directly, since a JSON value for each number would take ten times the memory. */
#include <jansson.h>

#include "output/gzip.h"
#include "output/page/page.h"

static void append_number(GString *json, int64_t number)
{
    char digits[24], *end = digits + sizeof digits, *at = end;
    *--at = ',';
    uint64_t rest = ABS(number);
    do
        *--at = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0)
        *--at = '-';
    g_string_append_len(json, at, end - at);
}

static int append_bytes(const char *bytes, size_t size, void *json)
{
    g_string_append_len(json, bytes, (gssize)size);
    return 0;
}

/* Takes the reference. */
static void append_value(GString *json, json_t *value)
{
    json_dump_callback(value, append_bytes, json, JSON_COMPACT | JSON_ENCODE_ANY);
    json_decref(value);
    g_string_append_c(json, ',');
}

static void open_member(GString *json, const char *key, const char *bracket)
{
    g_string_append_printf(json, "\"%s\":%s", key, bracket);
}

/* Every value is followed by a comma, which the end of its container takes back. */
static void close_member(GString *json, const char *bracket)
{
    if (json->str[json->len - 1] == ',')
        g_string_truncate(json, json->len - 1);
    g_string_append_printf(json, "%s,", bracket);
}

/* An array of `expression` for each `i` below `count`. */
#define COLUMN(append, json, key, count, expression) \
    do {                                             \
        open_member(json, key, "[");                 \
        for (guint i = 0; i < (count); i++)          \
            append(json, expression);                \
        close_member(json, "]");                     \
    } while (0)
#define NUMBERS(...) COLUMN(append_number, __VA_ARGS__)
#define VALUES(...) COLUMN(append_value, __VA_ARGS__)

static int by_row_and_time(gconstpointer first, gconstpointer second)
{
    const struct span *a = first, *b = second;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void append_spans(GString *json, const struct spans *spans)
{
    g_autoptr(GArray) sorted = g_array_copy(spans->list);
    g_array_sort(sorted, by_row_and_time);
    const struct span *list = (const void *)sorted->data;
    guint count = sorted->len;
    open_member(json, "spans", "{");
    NUMBERS(json, "row", count, list[i].row);
    NUMBERS(json, "start", count, list[i].start_ns - (i ? list[i - 1].start_ns : 0));
    NUMBERS(json, "length", count, list[i].length_ns);
    NUMBERS(json, "gaps", count, list[i].length_ns - list[i].ns);
    NUMBERS(json, "count", count, list[i].count);
    close_member(json, "}");
}

static int64_t thread_number(const struct graph *graph, const struct sample *sample)
{
    return sample->thread && !graph->comparison ? (int64_t)sample->thread->index : -1;
}

static void append_view(GString *json, const struct graph *graph, enum view view)
{
    const struct graph_sample *list = (const void *)graph->views[view]->data;
    guint count = graph->views[view]->len;
    open_member(json, view_name(view), "{");
    NUMBERS(json, "node", count, list[i].node);
    NUMBERS(json, "thread", count, thread_number(graph, list[i].sample));
    NUMBERS(json, "lock", count, list[i].lock);
    NUMBERS(json, "row", count, list[i].row);
    NUMBERS(json, "idle", count, list[i].sample->idle);
    NUMBERS(json, "ns", count, list[i].ns);
    NUMBERS(json, "count", count, list[i].sample->count);
    NUMBERS(json, "before", graph->comparison ? count : 0, list[i].before);
    append_spans(json, &graph->spans[view]);
    close_member(json, "}");
}

static void append_delays(GString *json, const struct graph *graph)
{
    const struct graph_delay *list = (const void *)graph->delays->data;
    guint count = graph->delays->len;
    open_member(json, "delays", "{");
    NUMBERS(json, "waits", count, numbering_first(&graph->delay_pairs, i));
    NUMBERS(json, "blame", count, numbering_second(&graph->delay_pairs, i));
    NUMBERS(json, "ns", count, list[i].ns);
    NUMBERS(json, "count", count, list[i].count);
    append_spans(json, &graph->spans[DELAY_SPANS]);
    close_member(json, "}");
}

static void append_tree(GString *json, const struct graph *graph)
{
    const struct numbering *frames = &graph->frames, *nodes = &graph->nodes;
    guint labels = graph->labels.keys->len;
    open_member(json, "labels", "{");
    VALUES(json, "name", labels, json_string(graph_label_name(graph, i)));
    NUMBERS(json, "kind", labels, graph_label_kind(graph, i));
    close_member(json, "}");
    VALUES(json, "places", graph->places.keys->len, json_string(graph->places.keys->pdata[i]));
    open_member(json, "frames", "{");
    NUMBERS(json, "label", frames->keys->len, numbering_first(frames, i));
    NUMBERS(json, "place", frames->keys->len, numbering_second(frames, i));
    close_member(json, "}");
    open_member(json, "nodes", "{");
    NUMBERS(json, "back", nodes->keys->len, i - numbering_first(nodes, i));
    NUMBERS(json, "frame", nodes->keys->len, i ? numbering_second(nodes, i) : 0);
    close_member(json, "}");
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

static json_t *focus_json(const struct focus *focus)
{
    json_t *samples = json_array();
    EACH_VALUE (const uint32_t, sample, focus->samples)
        json_array_append_new(samples, json_integer(*sample));
    return json_pack("{ss ss? so}", "title", focus->title, "view",
                     focus->view == VIEW_COUNT ? NULL : view_name(focus->view), "samples", samples);
}

static void append_page(GString *json, const struct page *page)
{
    const struct graph *graph = page->graph;
    const struct profile *profile = page->profile;
    open_member(json, "comparison", "");
    append_value(json, json_boolean(graph->comparison));
    open_member(json, "firstView", "");
    append_value(json, json_string(view_name(focus_first_view(page->focuses, graph))));
    open_member(json, "durationNs", "");
    append_number(json, (int64_t)graph->duration_ns);
    open_member(json, "stepNs", "");
    append_number(json, (int64_t)graph->spans->step_ns);
    VALUES(json, "threads", profile->threads->len, thread_json(profile->threads->pdata[i]));
    VALUES(json, "processes", profile->processes->len, process_json(profile->processes->pdata[i]));
    VALUES(json, "locks", graph->lock_names->len, json_string(graph->lock_names->pdata[i]));
    VALUES(json, "findings", page->focuses->len,
           focus_json(&g_array_index(page->focuses, struct focus, i)));
    append_tree(json, graph);
    append_delays(json, graph);
    open_member(json, "views", "{");
    for (enum view view = 0; view < VIEW_COUNT; view++)
        append_view(json, graph, view);
    close_member(json, "}");
}

void page_write_data(const struct page *page)
{
    g_autoptr(GString) json = g_string_new("{");
    append_page(json, page);
    json->str[json->len - 1] = '}';
    g_autoptr(GBytes) compressed = gzip_compress(json->str, json->len);
    g_autofree char *base64 =
        g_base64_encode(g_bytes_get_data(compressed, NULL), g_bytes_get_size(compressed));
    fputs(base64, page->file);
}
