/* A card for each finding: its sentence, figures, fix and source lines. */
#include "output/page/page.h"

enum { OPEN_FINDINGS = 3, QUOTED_PLACES = 4, MOST_PLACES = 12, MOST_FRAMES = 24 };

static void write_figure(FILE *file, const char *name, const char *value)
{
    markup(file, "<li><b>%s</b> %s</li>", value, name);
}

static void write_pin_figures(FILE *file, const struct pin *pin)
{
    if (pin->blamed_ns)
        write_figure(file, "others waited", DURATION(pin->blamed_ns));
    write_figure(file, "blocked", DURATION(pin->timing.total_ns));
    write_figure(file, pin->timing.count == 1 ? "call" : "calls", COUNT(pin->timing.count));
    if (pin->timing.count > 1) {
        write_figure(file, "median", DURATION(pin->timing.p50_ns));
        write_figure(file, "p99", DURATION(pin->timing.p99_ns));
    }
}

static void write_wait_figures(FILE *file, const struct lock *lock)
{
    write_figure(file, "waited", DURATION(lock->wait.total_ns));
    write_figure(file, lock->wait.count == 1 ? "wait" : "waits", COUNT(lock->wait.count));
    write_figure(file, "median", DURATION(lock->wait.p50_ns));
    write_figure(file, "p99", DURATION(lock->wait.p99_ns));
    write_figure(file, "handoff", SHARE(lock->handoff_ns, lock->wait.total_ns));
}

static void write_figures(FILE *file, const struct finding *finding)
{
    if (!finding->pin && !finding->harm_ns)
        return;
    fputs("<ul class=\"figures\">", file);
    if (finding->pin) {
        write_pin_figures(file, finding->pin);
    } else if (finding->kind == FINDING_CONTENTION && finding->locks->len == 1) {
        write_wait_figures(file, finding->locks->pdata[0]);
    } else {
        write_figure(file, "thread time lost", DURATION(finding->harm_ns));
        if (finding->threads->len > 1)
            write_figure(file, "threads", COUNT(finding->threads->len));
    }
    fputs("</ul>\n", file);
}

static void write_stack(FILE *file, const struct stack *stack)
{
    fputs("<ol class=\"stack\">", file);
    for (uint32_t i = 0; i < MIN(stack->depth, MOST_FRAMES); i++) {
        const struct frame *frame = stack->frames[i];
        markup(file, frame->runtime ? "<li class=\"quiet\">%s</li>" : "<li>%s</li>", frame->text);
    }
    if (stack->depth > MOST_FRAMES)
        markup(file, "<li class=\"quiet\">and %u more</li>", stack->depth - MOST_FRAMES);
    fputs("</ol>", file);
}

static void write_places(const struct page *page, const struct finding *finding)
{
    FILE *file = page->file;
    const GArray *places = finding->evidence;
    fputs("<div class=\"places\">", file);
    for (guint i = 0; i < MIN(places->len, MOST_PLACES); i++) {
        const struct evidence *evidence = &g_array_index(places, struct evidence, i);
        markup(file,
               "<div class=\"place\"><details><summary title=\"Show the stack\">"
               "<span>%s:</span> <code>%s</code></summary>",
               evidence->label, stack_site_text(evidence->stack));
        write_stack(file, evidence->stack);
        fputs("</details>", file);
        if (i < QUOTED_PLACES)
            page_write_source(page, stack_site(evidence->stack));
        fputs("</div>\n", file);
    }
    if (places->len > MOST_PLACES)
        markup(file, "<p class=\"quiet\">And %u more.</p>", places->len - MOST_PLACES);
    fputs("</div>", file);
}

static void write_card(const struct page *page, guint position)
{
    FILE *file = page->file;
    const struct focus *focus = &g_array_index(page->focuses, struct focus, position);
    const struct finding *finding = focus->finding;
    bool latent = finding->pin && finding->pin->latent;
    bool open = position < (latent ? 1 : OPEN_FINDINGS) || finding->severity == SEVERITY_ERROR;
    markup(file,
           "<details class=\"finding %s\"%s><summary><h3>%s</h3> "
           "<span class=\"badge\">%s · %s%s</span> <span class=\"where\">%s</span></summary>\n",
           severity_name(finding->severity), open ? " open" : "", focus->title,
           severity_name(finding->severity), latent ? "latent " : "",
           finding_kind_name(finding->kind),
           finding->evidence->len
               ? stack_site_text(g_array_index(finding->evidence, struct evidence, 0).stack)
               : "");
    markup(file, "<div class=\"parts\"><div><p class=\"sentence\">%s</p>\n", finding->message);
    write_figures(file, finding);
    if (finding->fix)
        markup(file, "<p class=\"fix\"><b>Fix:</b> %s</p>\n", finding->fix);
    if (focus->view != VIEW_COUNT)
        markup(file,
               "<p class=\"live\" hidden><a class=\"show\" href=\"#flame\" data-view=\"%s\" "
               "data-finding=\"%u\">Show in the flame graph</a></p>\n",
               view_name(focus->view), position);
    page_write_diagram(file, finding);
    fputs("</div>", file);
    write_places(page, finding);
    fputs("</div></details>\n", file);
}

static void write_nothing_found(FILE *file, const struct profile *profile)
{
    uint64_t waits = 0, waited_ns = 0;
    EACH_POINTER (const struct lock, lock, profile->locks) {
        waits += lock->wait.count;
        waited_ns += lock->wait.total_ns;
    }
    fputs("<div class=\"healthy\"><h3>Nothing found</h3><p>", file);
    if (!profile->locks->len)
        fputs("No lock was seen in use.", file);
    else if (!waits)
        fputs("No thread waited for a lock.", file);
    else
        markup(file, "Threads waited for locks %s, for %s in all.", COUNTED(waits, "time", "times"),
               DURATION(waited_ns));
    fputs(" <span class=\"quiet\">The locks inside glibc, and futex calls made without it, are out "
          "of sight.</span></p></div>\n",
          file);
}

void page_write_findings(const struct page *page)
{
    if (page->before)
        return;
    const GPtrArray *findings = page->profile->findings;
    const struct finding *worst = findings->len ? findings->pdata[0] : NULL;
    fputs("<section id=\"findings\"><h2>Findings</h2>\n", page->file);
    if (!worst || worst->severity == SEVERITY_NOTE)
        write_nothing_found(page->file, page->profile);
    for (guint i = 0; i < page->focuses->len; i++)
        write_card(page, i);
    if (findings->len > page->focuses->len)
        markup(page->file,
               "<p class=\"quiet\">These are the worst %u of %s findings. "
               "<code>lockprof-report --json</code> lists them all.</p>\n",
               page->focuses->len, COUNT(findings->len));
    fputs("</section>\n", page->file);
}
