#include "output/junit.h"

#include "output/verdict_text.h"

/* `text` has no control characters but line ends. XML forbids two more, even as references. */
static void put_escaped(FILE *file, const char *text)
{
    g_autoptr(GString) allowed = g_string_new(text);
    g_string_replace(allowed, "\xef\xbf\xbe", "\\ufffe", 0);
    g_string_replace(allowed, "\xef\xbf\xbf", "\\uffff", 0);
    g_autofree char *escaped = g_markup_escape_text(allowed->str, -1);
    fputs(escaped, file);
}

static void put_line(FILE *file, const char *text)
{
    g_autofree char *line = verdict_text_line(text);
    put_escaped(file, line);
}

static void put_attribute(FILE *file, const char *name, const char *text)
{
    fprintf(file, " %s=\"", name);
    put_line(file, text);
    fputc('"', file);
}

static void put_result(FILE *file, const struct verdict_item *item)
{
    if (verdict_item_stops(item)) {
        const char *element = item->outcome == OUTCOME_FAILED ? "failure" : "error";
        g_autofree char *details = verdict_text_details(item);
        fprintf(file, "      <%s", element);
        put_attribute(file, "message", item->message);
        put_attribute(file, "type", item->label);
        fputc('>', file);
        put_escaped(file, details);
        fprintf(file, "</%s>\n", element);
    } else if (item->outcome != OUTCOME_FIXED) {
        g_autofree char *why = g_strjoin(": ", outcome_name(item->outcome), item->why, NULL);
        fputs("      <skipped", file);
        put_attribute(file, "message", why);
        fputs("/>\n", file);
    }
}

/* CI systems follow a case from job to job by its name, and GitLab drops one whose name repeats. */
static char *unique_name(const struct verdict_item *item, GHashTable *uses)
{
    char *name = g_strdup_printf("%s [%s]", item->title, item->id);
    unsigned earlier = GPOINTER_TO_UINT(g_hash_table_lookup(uses, name));
    g_hash_table_insert(uses, name, GUINT_TO_POINTER(earlier + 1));
    if (earlier)
        return g_strdup_printf("%s [%s] %u", item->title, item->id, earlier + 1);
    return g_strdup_printf("%s [%s]", item->title, item->id);
}

static void put_case(FILE *file, const struct verdict_item *item, GHashTable *uses)
{
    g_autofree char *name = unique_name(item, uses);
    fprintf(file, "    <testcase classname=\"lockprof.%s\" time=\"0\"", item->kind);
    put_attribute(file, "name", name);
    const struct frame *site = verdict_item_site(item);
    if (site && site->file) {
        put_attribute(file, "file", site->file);
        fprintf(file, " line=\"%u\"", site->line);
    }
    fputs(">\n", file);
    put_result(file, item);
    fputs("    </testcase>\n", file);
}

void junit_write(FILE *file, const struct verdict *verdict)
{
    const unsigned *counts = verdict->counts;
    /* Jenkins fails a job whose report has no case that ran. */
    bool passed = verdict_result(verdict) == OUTCOME_COUNT;
    fprintf(file,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"lockprof\" tests=\"%u\" failures=\"%u\" errors=\"%u\" "
            "skipped=\"%u\" time=\"0\">\n",
            verdict->items->len + passed, counts[OUTCOME_FAILED], counts[OUTCOME_INCOMPLETE],
            counts[OUTCOME_ALLOWED] + counts[OUTCOME_KNOWN] + counts[OUTCOME_IGNORED]);
    if (passed)
        fputs("    <testcase classname=\"lockprof\" time=\"0\" name=\"check\"/>\n", file);

    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_POINTER (const struct verdict_item, item, verdict->items)
        put_case(file, item, uses);

    fputs("    <system-out>", file);
    EACH_POINTER (const char, note, verdict->notes) {
        put_line(file, note);
        fputc('\n', file);
    }
    put_line(file, verdict->scope ? verdict->scope : "");
    fputs("</system-out>\n  </testsuite>\n</testsuites>\n", file);
}
