/* A page being written, and the writers of its parts. Each fills a slot of web/page.html.
 *
 * All that they write reads without scripts or styles, which some CI servers block. So drawings
 * carry their colours as attributes, which page.css overrides. */
#pragma once

#include "output/page/focus.h"
#include "output/page/markup.h"
#include "profile/words.h"

struct page {
    FILE *file;
    const struct profile *profile; /* in a comparison, the later one */
    const struct profile *before;  /* NULL in a report */
    double before_scale;
    const char *source_dir; /* or NULL */
    const struct graph *graph;
    const GArray *focuses;
};

void page_write_title(const struct page *page);
void page_write_header(const struct page *page);
void page_write_findings(const struct page *page);
void page_write_static_flames(const struct page *page);
void page_write_tables(const struct page *page);
void page_write_data(const struct page *page);

/* The lines around the frame's, if its file is under the page's `source_dir`. */
void page_write_source(const struct page *page, const struct frame *frame);
void page_write_diagram(FILE *file, const struct finding *finding);
void page_write_histogram(FILE *file, const struct timing *timing);
