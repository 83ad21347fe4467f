/* A page being written, and the writers of its parts. Each fills a slot of web/page.html.
 *
 * All that they write reads without scripts or styles, which some CI servers block. So drawings
 * carry their colours as attributes, which the style sheets override. */
#pragma once

#include "output/html.h"
#include "output/page/focus.h"
#include "output/page/markup.h"
#include "profile/words.h"

struct page {
    FILE *file;
    const struct profile *profile; /* in a comparison, the later one */
    const struct profile *before;  /* NULL in a report */
    double before_scale;
    struct page_sources sources;
    const struct graph *graph;
    const GArray *focuses;
};

void page_write_title(const struct page *page);
void page_write_header(const struct page *page);
void page_write_findings(const struct page *page);
void page_write_static_flames(const struct page *page);
void page_write_tables(const struct page *page);
void page_write_data(const struct page *page);

/* The source lines around a frame's. */
struct quote {
    GPtrArray *lines; /* the caller's to free; NULL if the file cannot or may not be quoted */
    uint32_t first;
    uint32_t marked;
    bool stale;
};

struct quote page_read_quote(const struct page *page, const struct frame *frame);
void page_write_quote(FILE *file, const struct quote *quote);
void page_write_diagram(FILE *file, const struct finding *finding);
void page_write_histogram(FILE *file, const struct timing *timing);
