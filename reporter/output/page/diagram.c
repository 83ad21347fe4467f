/* A finding's wait-for graph, as a chain from top to bottom. An edge to the next node goes straight
 * down; any other, such as the one that closes a cycle, runs along a rail on the left. So labels
 * never collide, whatever the graph, and it fits a narrow window. */
#include "output/page/page.h"
#include "output/terminal.h"

enum {
    MOST_NODES = 24,
    WIDTH = 440,
    NODE_HEIGHT = 28,
    DETAIL_HEIGHT = 16,
    EDGE_HEIGHT = 22,
    NODE_GAP = 12,
    RAIL_GAP = 10,
    MARGIN = 14,
    LABEL_COLUMNS = 50,
    DETAIL_COLUMNS = 58,
    SITE_COLUMNS = 36,
};

struct spot {
    bool placed;
    uint32_t position;
    int top;
    int bottom;
    int rail; /* from 1, if a rail leads here */
    int edges_drawn;
};

struct layout {
    const struct finding *finding;
    struct spot *spots; /* by node */
    uint32_t order[MOST_NODES];
    uint32_t count;
    int left; /* of the nodes */
    int height;
};

static const struct graph_node *node_at(const struct layout *layout, uint32_t node)
{
    return &g_array_index(layout->finding->nodes, struct graph_node, node);
}

static void place_chain(struct layout *layout, uint32_t node)
{
    if (layout->spots[node].placed || layout->count == MOST_NODES)
        return;
    layout->spots[node] = (struct spot){.placed = true, .position = layout->count};
    layout->order[layout->count++] = node;
    EACH_VALUE (const struct graph_edge, edge, layout->finding->edges)
        if (edge->from == node)
            place_chain(layout, edge->to);
}

static bool is_drawn(const struct layout *layout, const struct graph_edge *edge)
{
    return layout->spots[edge->from].placed && layout->spots[edge->to].placed;
}

static bool goes_straight(const struct layout *layout, const struct graph_edge *edge)
{
    return layout->spots[edge->to].position == layout->spots[edge->from].position + 1;
}

static void lay_out(struct layout *layout)
{
    const struct finding *finding = layout->finding;
    for (int victims = 0; victims <= 1; victims++)
        for (uint32_t node = 0; node < finding->nodes->len; node++)
            if (node_at(layout, node)->victim == victims)
                place_chain(layout, node);

    int rails = 0, y = 1;
    for (uint32_t i = 0; i < layout->count; i++) {
        struct spot *spot = &layout->spots[layout->order[i]];
        spot->top = y;
        y += NODE_HEIGHT + (node_at(layout, layout->order[i])->detail ? DETAIL_HEIGHT : 0);
        spot->bottom = y;
        EACH_VALUE (const struct graph_edge, edge, finding->edges) {
            if (edge->from != layout->order[i] || !is_drawn(layout, edge))
                continue;
            y += EDGE_HEIGHT;
            if (!goes_straight(layout, edge) && !layout->spots[edge->to].rail)
                layout->spots[edge->to].rail = ++rails;
        }
        y += NODE_GAP;
    }
    layout->left = MARGIN + rails * RAIL_GAP;
    layout->height = y;
}

static void write_text(FILE *file, const char *class_name, int x, int y, const char *text,
                       int columns)
{
    g_autofree char *fitted = terminal_fit(text, columns);
    markup(file, "<text class=\"%s\" x=\"%d\" y=\"%d\"><title>%s</title>%s</text>", class_name, x,
           y, text, fitted);
}

static void write_node(FILE *file, const struct layout *layout, uint32_t index)
{
    const struct graph_node *node = node_at(layout, index);
    const struct spot *spot = &layout->spots[index];
    bool runs = node->kind == NODE_THREAD || node->kind == NODE_POOL;
    markup(file,
           "<g class=\"node %s\"><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"%d\" "
           "fill=\"%s\" stroke=\"#596579\" stroke-dasharray=\"%s\"/>",
           runs ? "runs" : "awaited", layout->left, spot->top, WIDTH - 1, spot->bottom - spot->top,
           runs ? 14 : 3, runs ? "#d9e2ee" : "#fbdca0", node->victim ? "4 3" : "none");
    write_text(file, "label", layout->left + 14, spot->top + 18, node->label, LABEL_COLUMNS);
    if (node->detail)
        write_text(file, "detail", layout->left + 14, spot->top + 18 + DETAIL_HEIGHT, node->detail,
                   DETAIL_COLUMNS);
    fputs("</g>\n", file);
}

static void write_edge(FILE *file, struct layout *layout, const struct graph_edge *edge)
{
    struct spot *from = &layout->spots[edge->from];
    const struct spot *to = &layout->spots[edge->to];
    bool victim = node_at(layout, edge->from)->victim;
    int x = layout->left + 22, y = from->bottom + 15 + EDGE_HEIGHT * from->edges_drawn++;
    markup(file,
           "<g class=\"edge %s\"><path fill=\"none\" stroke-width=\"2\" stroke=\"%s\" d=\"M%d %d",
           victim ? "victim" : "cause", victim ? "#596579" : "#b8430a", x, from->bottom);
    if (goes_straight(layout, edge))
        markup(file, "V%dm-5 -7l5 7l5 -7\"/>", to->top - 2);
    else
        markup(file, "V%dH%d V%dH%dm-7 -5l7 5l-7 5\"/>", y,
               layout->left - MARGIN + 2 - (to->rail - 1) * RAIL_GAP - RAIL_GAP,
               (to->top + to->bottom) / 2, layout->left - 2);
    const struct frame *site = edge->stack ? focus_site(layout->finding, edge->stack) : NULL;
    bool is_news = site && g_strcmp0(site->text, node_at(layout, edge->from)->detail) != 0;
    /* The place leads, so that a label such as "held by" runs on into the next box. */
    g_autofree char *place = is_news ? terminal_fit(site->text, SITE_COLUMNS) : NULL;
    g_autofree char *text =
        place ? g_strconcat("in ", place, ": ", edge->label, NULL) : g_strdup(edge->label);
    write_text(file, "detail", x + 12, y + 4, text, DETAIL_COLUMNS);
    fputs("</g>\n", file);
}

void page_write_diagram(FILE *file, const struct finding *finding)
{
    if (!finding->nodes->len)
        return;
    struct layout layout = {.finding = finding, .spots = g_new0(struct spot, finding->nodes->len)};
    lay_out(&layout);
    int width = layout.left + WIDTH;
    markup(file,
           "<svg class=\"diagram\" width=\"%d\" viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" "
           "font-size=\"12\" aria-label=\"Who waits for whom\">\n",
           width, width, layout.height);
    for (uint32_t i = 0; i < layout.count; i++)
        write_node(file, &layout, layout.order[i]);
    /* Backwards, so that the cause's edges lie over its victims' on a shared rail. */
    for (uint32_t i = layout.count; i > 0; i--)
        EACH_VALUE (const struct graph_edge, edge, finding->edges)
            if (edge->from == layout.order[i - 1] && is_drawn(&layout, edge))
                write_edge(file, &layout, edge);
    fputs("</svg>\n", file);
    g_free(layout.spots);
    if (layout.count < finding->nodes->len)
        markup(file, "<p class=\"quiet\">The diagram leaves out %u more boxes.</p>",
               finding->nodes->len - layout.count);
}
