/* Each view as a picture, for readers whose browser runs no scripts. */
#include "output/page/page.h"

enum {
    ROW_HEIGHT = 22,
    NARROWEST_SHARE = 200, /* a box is at least 1/200 of the width */
    BOXES_IN_FIRST_VIEW = 300,
    BOXES_IN_OTHER_VIEWS = 100,
};

/* The graph's nodes, with the lines of each function merged. */
struct tree {
    struct numbering boxes; /* a parent and a label */
    uint32_t *box_of_node;
};

struct box {
    uint64_t ns;
    uint64_t before_ns; /* of `ns` */
    uint64_t next_ns;   /* where its next child starts */
    uint32_t depth;
};

struct paint {
    const char *class_name;
    const char *fill;
    const char *ink;
};

static const struct paint KIND_PAINTS[] = {
    [STEP_FUNCTION] = {"function", "#d9e2ee", "#1b2330"},
    [STEP_UNDER_LOCK] = {"under-lock", "#fbdca0", "#1b2330"},
    [STEP_LOCK] = {"lock", "#1f5fb0", "#fff"},
    [STEP_CALL] = {"call", "#b8430a", "#fff"},
};

static struct paint change_paint(const struct box *box)
{
    uint64_t after_ns = box->ns - box->before_ns;
    if (after_ns > box->before_ns + box->before_ns / 10)
        return (struct paint){"worse", "#f58a70", "#1b2330"};
    if (box->before_ns > after_ns + after_ns / 10)
        return (struct paint){"better", "#72b0f2", "#1b2330"};
    return KIND_PAINTS[STEP_FUNCTION];
}

static struct tree tree_new(const struct graph *graph)
{
    guint count = graph->nodes.keys->len;
    struct tree tree = {numbering_of_pairs(), g_new0(uint32_t, count)};
    numbering_pair(&tree.boxes, GRAPH_ROOT, UINT32_MAX);
    for (uint32_t node = 1; node < count; node++) {
        uint32_t label = numbering_first(&graph->frames, numbering_second(&graph->nodes, node));
        uint32_t parent = tree.box_of_node[numbering_first(&graph->nodes, node)];
        tree.box_of_node[node] = numbering_child(&tree.boxes, parent, label);
    }
    return tree;
}

static struct box *weigh(const struct tree *tree, const GArray *samples)
{
    struct box *boxes = g_new0(struct box, tree->boxes.keys->len);
    EACH_VALUE (const struct graph_sample, each, samples) {
        struct box *box = &boxes[tree->box_of_node[each->node]];
        box->ns += each->sample->idle ? 0 : each->ns;
        box->before_ns += each->sample->idle || !each->before ? 0 : each->ns;
    }
    for (uint32_t i = tree->boxes.keys->len - 1; i > GRAPH_ROOT; i--) {
        struct box *parent = &boxes[numbering_first(&tree->boxes, i)];
        parent->ns += boxes[i].ns;
        parent->before_ns += boxes[i].before_ns;
    }
    return boxes;
}

static int widest_first(gconstpointer first, gconstpointer second)
{
    const struct box *a = *(struct box *const *)first, *b = *(struct box *const *)second;
    return (a->ns < b->ns) - (a->ns > b->ns);
}

/* The sort is stable, so a parent comes before its children. */
static GPtrArray *choose_widest(const struct tree *tree, struct box *boxes, guint most)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (uint32_t i = 1; i < tree->boxes.keys->len; i++)
        if (boxes[i].ns > boxes[GRAPH_ROOT].ns / NARROWEST_SHARE)
            g_ptr_array_add(chosen, &boxes[i]);
    g_ptr_array_sort(chosen, widest_first);
    g_ptr_array_set_size(chosen, (gint)MIN(chosen->len, most));
    return chosen;
}

static void write_figures(const struct page *page, const struct box *box)
{
    if (page->before)
        markup(page->file, "%s → ", DURATION(box->before_ns));
    markup(page->file, "%s", DURATION(box->ns - box->before_ns));
}

/* A nested <svg> clips its text, and percentages let the picture fill any width. */
static void write_box(const struct page *page, const struct box *box, uint32_t label,
                      uint64_t total_ns)
{
    const char *name = graph_label_name(page->graph, label);
    struct paint paint =
        page->before ? change_paint(box) : KIND_PAINTS[graph_label_kind(page->graph, label)];
    double percent = 100 / (double)total_ns, width = (double)box->ns * percent;
    markup(page->file, "<svg class=\"%s\" x=\"%.2f%%\" y=\"%u\" width=\"%.2f%%\" height=\"%d\">",
           paint.class_name, (double)box->next_ns * percent, (box->depth - 1) * ROW_HEIGHT,
           width - 0.1, ROW_HEIGHT - 1);
    markup(page->file, "<title>%s: ", name);
    write_figures(page, box);
    markup(page->file, "</title><rect width=\"100%%\" height=\"100%%\" fill=\"%s\"/>", paint.fill);
    if (width > 2)
        markup(page->file, "<text x=\"6\" y=\"15\" fill=\"%s\">%s</text>", paint.ink, name);
    fputs("</svg>\n", page->file);
}

static void write_picture(const struct page *page, const struct tree *tree, struct box *boxes,
                          guint most)
{
    g_autoptr(GPtrArray) chosen = choose_widest(tree, boxes, most);
    uint32_t rows = 0;
    EACH_POINTER (struct box, box, chosen) {
        box->depth = boxes[numbering_first(&tree->boxes, box - boxes)].depth + 1;
        rows = MAX(rows, box->depth);
    }
    markup(page->file,
           "<svg class=\"flame\" width=\"100%%\" height=\"%u\" font-family=\"sans-serif\" "
           "font-size=\"12\">\n",
           rows * ROW_HEIGHT);
    EACH_POINTER (struct box, box, chosen) {
        struct box *parent = &boxes[numbering_first(&tree->boxes, box - boxes)];
        box->next_ns = parent->next_ns;
        parent->next_ns += box->ns;
        write_box(page, box, numbering_second(&tree->boxes, box - boxes), boxes[GRAPH_ROOT].ns);
    }
    fputs("</svg>", page->file);
}

static void write_view(const struct page *page, const struct tree *tree, enum view view, bool first)
{
    struct box *boxes = weigh(tree, page->graph->views[view]);
    if (boxes[GRAPH_ROOT].ns) {
        markup(page->file, "<details%s><summary>%s: ", first ? " open" : "", view_name(view));
        write_figures(page, &boxes[GRAPH_ROOT]);
        fputs("</summary>", page->file);
        write_picture(page, tree, boxes, first ? BOXES_IN_FIRST_VIEW : BOXES_IN_OTHER_VIEWS);
        fputs("</details>\n", page->file);
    }
    g_free(boxes);
}

void page_write_static_flames(const struct page *page)
{
    struct tree tree = tree_new(page->graph);
    enum view first = focus_first_view(page->focuses, page->graph);
    for (enum view view = 0; view < VIEW_COUNT; view++)
        write_view(page, &tree, view, view == first);
    numbering_clear(&tree.boxes);
    g_free(tree.box_of_node);
}
