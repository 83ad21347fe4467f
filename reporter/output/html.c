#include "output/html.h"

#include "output/page/assets.h"
#include "output/page/page.h"

static void write_style(const struct page *page)
{
    fputs(page_style, page->file);
}

static void write_script(const struct page *page)
{
    fputs(page_script, page->file);
}

/* The page's policy lets this one script run, and no other. */
static void write_script_hash(const struct page *page)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)page_script, -1);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *base64 = g_base64_encode(digest, size);
    fputs(base64, page->file);
}

static void write_version(const struct page *page)
{
    fputs(LOCKPROF_VERSION, page->file);
}

static const struct {
    const char *mark;
    void (*write)(const struct page *page);
} SLOTS[] = {
    {"{{title}}", page_write_title},
    {"{{script-hash}}", write_script_hash},
    {"{{style}}", write_style},
    {"{{header}}", page_write_header},
    {"{{findings}}", page_write_findings},
    {"{{static-flames}}", page_write_static_flames},
    {"{{tables}}", page_write_tables},
    {"{{version}}", write_version},
    {"{{data}}", page_write_data},
    {"{{script}}", write_script},
};

static void write_page(struct page page)
{
    g_autoptr(GArray) focuses = focus_list(page.profile, page.graph);
    page.focuses = focuses;
    const char *rest = page_template;
    for (size_t i = 0; i < G_N_ELEMENTS(SLOTS); i++) {
        const char *slot = strstr(rest, SLOTS[i].mark);
        g_assert(slot); /* SLOTS is in the template's order */
        fwrite(rest, 1, slot - rest, page.file);
        SLOTS[i].write(&page);
        rest = slot + strlen(SLOTS[i].mark);
    }
    fputs(rest, page.file);
}

void html_write_report(FILE *file, const struct profile *profile, struct page_sources sources)
{
    g_autoptr(Graph) graph = graph_of_report(profile);
    write_page((struct page){.file = file, .profile = profile, .sources = sources, .graph = graph});
}

void html_write_comparison(FILE *file, const struct profile *before, const struct profile *after,
                           double before_scale)
{
    g_autoptr(Graph) graph = graph_of_comparison(before, after, before_scale);
    write_page((struct page){.file = file,
                             .profile = after,
                             .before = before,
                             .before_scale = before_scale,
                             .graph = graph});
}
