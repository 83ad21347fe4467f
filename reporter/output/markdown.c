#include "output/markdown.h"

#include <string.h>

#include "output/verdict_text.h"
#include "profile/words.h"

/* A comment on GitHub takes 65,536 characters. */
enum { MAX_BYTES = 60000, MAX_NOTE_BYTES = 10000 };

/* More backticks than any run in `text`, and at least `least`. Free it. */
static char *fence_for(const char *text, size_t least)
{
    size_t length = least;
    for (const char *run = strchr(text, '`'); run; run = strchr(run + strspn(run, "`"), '`'))
        length = MAX(length, strspn(run, "`") + 1);
    return g_strnfill(length, '`');
}

static void append_code(GString *page, const char *text)
{
    g_autofree char *line = verdict_text_line(text);
    g_autofree char *fence = fence_for(line, 1);
    const char *padding = strchr(line, '`') ? " " : "";
    g_string_append_printf(page, "%s%s%s%s%s", fence, padding, line, padding, fence);
}

static void append_item(GString *page, const struct verdict_item *item)
{
    if (verdict_item_stops(item)) {
        g_autofree char *details = verdict_text_details(item);
        g_autofree char *fence = fence_for(details, strlen("```"));
        g_string_append_printf(page, "### %c%s: ", g_ascii_toupper(*item->label), item->label + 1);
        append_code(page, item->title);
        g_string_append_printf(page, "\n\n%stext\n%s%s\n\n", fence, details, fence);
        return;
    }
    g_string_append_printf(page, "- **%s** ", outcome_name(item->outcome));
    append_code(page, item->title);
    if (item->why) {
        g_string_append(page, ": ");
        append_code(page, item->why);
    }
    g_string_append_c(page, '\n');
}

/* Takes back what followed `kept` if it made the page too long. */
static bool still_fits(GString *page, size_t kept, size_t limit)
{
    if (page->len <= limit)
        return true;
    g_string_truncate(page, kept);
    return false;
}

static unsigned append_items(GString *page, const struct verdict *verdict, size_t limit)
{
    unsigned shown = 0;
    EACH_POINTER (const struct verdict_item, item, verdict->items) {
        size_t kept = page->len;
        append_item(page, item);
        if (!still_fits(page, kept, limit))
            break;
        shown++;
    }
    return shown;
}

static unsigned append_notes(GString *page, const struct verdict *verdict)
{
    unsigned shown = 0;
    EACH_POINTER (const char, note, verdict->notes) {
        size_t kept = page->len;
        g_string_append(page, "- **note** ");
        append_code(page, note);
        g_string_append_c(page, '\n');
        if (!still_fits(page, kept, MAX_NOTE_BYTES))
            break;
        shown++;
    }
    return shown;
}

void markdown_write(FILE *file, const struct verdict *verdict)
{
    g_autofree char *headline = verdict_headline(verdict);
    g_autoptr(GString) page = g_string_new(NULL);
    g_string_printf(page, "## lockprof check %s\n\n", headline);
    if (verdict->scope)
        g_string_append_printf(page, "%s\n\n", verdict->scope);

    g_autoptr(GString) notes = g_string_new(NULL);
    unsigned shown = append_notes(notes, verdict);
    shown += append_items(page, verdict, MAX_BYTES - notes->len);
    fprintf(file, "%s%s", page->str, notes->str);

    unsigned left_out = verdict->items->len + verdict->notes->len - shown;
    if (left_out)
        fprintf(file, "\n%s more did not fit here. The JUnit report has them all.\n",
                COUNT(left_out));
}
