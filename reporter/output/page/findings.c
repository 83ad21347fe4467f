/* A card for each finding: its sentence, figures, fix and source lines. */
#include "output/page/page.h"

enum {
    OPEN_FINDINGS = 2,
    UNFOLDED_FINDINGS = 5,
    OPEN_STACKS = 2,
    QUOTED_PLACES = 4,
    MOST_PLACES = 12,
    MOST_FRAMES = 24
};

static void write_figure(FILE *file, const char *name, const char *value)
{
    markup(file, "<li><b>%s</b> %s</li>", value, name);
}

static void write_pin_figures(FILE *file, const struct pin *pin)
{
    bool carrier = pin->kind == PIN_CARRIER;
    if (pin->blamed_ns && !carrier)
        write_figure(file, "others waited", DURATION(pin->blamed_ns));
    write_figure(file, carrier ? "carrier time lost" : "blocked", DURATION(pin->timing.total_ns));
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
    if (lock->kind != LOCK_MONITOR)
        write_figure(file, "handoff", SHARE(lock->handoff_ns, lock->wait.total_ns));
}

static const struct lock *contended_lock(const struct finding *finding)
{
    bool is_one = finding->kind == FINDING_CONTENTION && finding->locks->len == 1;
    return is_one ? finding->locks->pdata[0] : NULL;
}

static void write_figures(FILE *file, const struct finding *finding)
{
    if (!finding->pin && !contended_lock(finding) && !finding->harm_ns)
        return;
    fputs("<ul class=\"figures\">", file);
    if (finding->pin) {
        write_pin_figures(file, finding->pin);
    } else if (contended_lock(finding)) {
        write_wait_figures(file, contended_lock(finding));
    } else {
        write_figure(file, "thread time lost", DURATION(finding->harm_ns));
        if (finding->threads->len > 1)
            write_figure(file, "threads", COUNT(finding->threads->len));
        if (finding->victims->len)
            write_figure(file, "more stuck behind", COUNT(finding->victims->len));
    }
    fputs("</ul>\n", file);
}

/* A library's inner frames share a line, so that the program's own are in sight. */
static void write_stack(FILE *file, const struct stack *stack)
{
    fputs("<ol class=\"stack\">", file);
    uint32_t first = stack_site_depth(stack) > 1 ? stack_site_depth(stack) : 0;
    if (first)
        markup(file, "<li class=\"quiet\">%s, and %u more inside it</li>",
               stack->frames[first - 1]->text, first - 1);
    uint32_t end = MIN(stack->depth, first + MOST_FRAMES);
    for (uint32_t i = first; i < end; i++) {
        const struct frame *frame = stack->frames[i];
        markup(file,
               frame->runtime || frame->wrapper ? "<li class=\"quiet\">%s</li>" : "<li>%s</li>",
               frame->text);
    }
    if (stack->depth > end)
        markup(file, "<li class=\"quiet\">and %u more</li>", stack->depth - end);
    fputs("</ol>", file);
}

/* Where there is no source to show, the stack is shown instead. */
static void write_place(const struct page *page, const struct finding *finding, guint position)
{
    FILE *file = page->file;
    const struct evidence *evidence = &g_array_index(finding->evidence, struct evidence, position);
    const struct frame *site = focus_site(finding, evidence->stack);
    struct quote quote = page_read_quote(page, position < QUOTED_PLACES ? site : NULL);
    markup(file,
           "<div class=\"place\"><details%s><summary title=\"The stack\">"
           "<span>%s:</span> <code>%s</code></summary>",
           !quote.lines && position < OPEN_STACKS ? " open" : "", evidence->label, site->text);
    write_stack(file, evidence->stack);
    fputs("</details>", file);
    if (quote.lines) {
        page_write_quote(file, &quote);
        g_ptr_array_unref(quote.lines);
    }
    fputs("</div>\n", file);
}

/* Says why a place is only an offset, such as "git+0x1c1b4b". */
static void write_stripped_remark(FILE *file, const struct finding *finding)
{
    EACH_VALUE (const struct evidence, evidence, finding->evidence) {
        const struct frame *site = focus_site(finding, evidence->stack);
        if (site->function || !site->module)
            continue;
        markup(file,
               "<p class=\"stripped quiet\"><code>%s</code> is stripped. For names and lines, "
               "install its debug symbols or give <code>--debug-dir</code>, and write this page "
               "again.</p>",
               site->module);
        return;
    }
}

static void write_places(const struct page *page, const struct finding *finding)
{
    FILE *file = page->file;
    const GArray *places = finding->evidence;
    fputs("<div class=\"places\">", file);
    for (guint i = 0; i < MIN(places->len, MOST_PLACES); i++)
        write_place(page, finding, i);
    if (places->len > MOST_PLACES)
        markup(file, "<p class=\"quiet\">And %u more.</p>", places->len - MOST_PLACES);
    write_stripped_remark(file, finding);
    fputs("</div>", file);
}

static bool is_latent(const struct finding *finding)
{
    return finding->pin && finding->pin->latent;
}

/* All that shows of a closed card. */
static void write_heading(FILE *file, const struct focus *focus)
{
    const struct finding *finding = focus->finding;
    markup(file,
           "<summary><strong role=\"heading\" aria-level=\"3\">%s</strong> "
           "<span class=\"badge\">%s · %s%s</span> <small class=\"gist\">",
           focus->title, severity_name(finding->severity), is_latent(finding) ? "latent " : "",
           finding_kind_name(finding->kind));
    if (is_latent(finding))
        markup(file, "%s blocked", DURATION(finding->pin->timing.total_ns));
    else if (contended_lock(finding))
        markup(file, "%s waited", DURATION(contended_lock(finding)->wait.total_ns));
    else if (finding->harm_ns)
        markup(file, "%s lost", DURATION(finding->harm_ns));
    else if (!finding->evidence->len)
        markup(file, "%s", finding->message);
    if (finding->evidence->len)
        markup(
            file, " in <code>%s</code>",
            focus_site(finding, g_array_index(finding->evidence, struct evidence, 0).stack)->text);
    fputs("</small></summary>\n", file);
}

static void write_card(const struct page *page, guint position)
{
    FILE *file = page->file;
    const struct focus *focus = &g_array_index(page->focuses, struct focus, position);
    const struct finding *finding = focus->finding;
    bool minor = is_latent(finding) || !finding->evidence->len;
    markup(file, "<details class=\"finding %s\"%s>", severity_name(finding->severity),
           position < (minor ? 1 : OPEN_FINDINGS) ? " open" : "");
    write_heading(file, focus);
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
    fputs("</div><hr></details>\n", file);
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

/* The lesser ones are folded, to keep the flame graph near. */
static void write_cards(const struct page *page)
{
    guint count = page->focuses->len;
    guint unfolded = count > UNFOLDED_FINDINGS + 1 ? UNFOLDED_FINDINGS : count;
    for (guint i = 0; i < unfolded; i++)
        write_card(page, i);
    if (unfolded == count)
        return;
    markup(page->file, "<details class=\"lesser\"><summary>%u more findings</summary>\n",
           count - unfolded);
    for (guint i = unfolded; i < count; i++)
        write_card(page, i);
    fputs("</details>\n", page->file);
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
    write_cards(page);
    if (findings->len > page->focuses->len)
        markup(page->file,
               "<p class=\"quiet\">These are the worst %u of %s findings. "
               "<code>lockprof-report --json</code> lists them all.</p>\n",
               page->focuses->len, COUNT(findings->len));
    fputs("</section>\n", page->file);
}
