/* Quotes source lines. A page gets passed around, so only files under one folder go into it. */
#include <stdlib.h>
#include <sys/stat.h>

#include "output/page/page.h"

enum { LINES_AROUND = 2, LONGEST_LINE = 200, LARGEST_FILE = 16 << 20 };

/* NULL unless, with links followed, it lies under `folder` and in no hidden place there. */
static char *path_under(const char *folder, const char *file)
{
    g_autofree char *root = realpath(folder, NULL);
    if (!root)
        return NULL;
    g_autofree char *joined = g_canonicalize_filename(file, root);
    g_autofree char *path = realpath(joined, NULL);
    size_t length = strcmp(root, "/") ? strlen(root) : 0;
    if (!path || strncmp(path, root, length) != 0 || path[length] != '/' ||
        strstr(path + length, "/."))
        return NULL;
    return g_steal_pointer(&path);
}

/* The lines from `first` to `last`, as far as the file has them. */
static GPtrArray *read_lines(FILE *source, uint32_t first, uint32_t last)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *line = NULL;
    size_t room = 0;
    for (uint32_t number = 1; number <= last && getline(&line, &room, source) >= 0; number++) {
        if (number < first)
            continue;
        const char *text = g_strchomp(line) + (g_str_has_prefix(line, "\xef\xbb\xbf") ? 3 : 0);
        g_ptr_array_add(lines, g_utf8_make_valid(text, (gssize)strnlen(text, LONGEST_LINE)));
    }
    return lines;
}

static size_t shared_indent(const GPtrArray *lines)
{
    size_t indent = LONGEST_LINE;
    EACH_POINTER (const char, line, lines)
        if (*line)
            indent = MIN(indent, strspn(line, " \t"));
    return indent;
}

static void write_lines(FILE *file, const GPtrArray *lines, uint32_t number, uint32_t marked)
{
    size_t indent = shared_indent(lines);
    fputs("<pre class=\"source\" tabindex=\"0\">", file);
    EACH_POINTER (const char, line, lines) {
        const char *tag = number == marked ? "mark" : "span";
        markup(file, "<%s><i>%4u </i> %s\n</%s>", tag, number++, *line ? line + indent : "", tag);
    }
    fputs("</pre>", file);
}

static bool changed_since_recording(const struct profile *profile, const struct stat *status)
{
    const struct run *run = profile->runs->len ? profile->runs->pdata[0] : NULL;
    return run && status->st_mtime > (time_t)(run->start_realtime_ns / 1000000000);
}

/* The current folder may hold a mere namesake of a file that was compiled elsewhere, so only a
 * folder that the user named is searched by the name that the compiler was given. */
static char *find_source(struct page_sources sources, const struct frame *frame)
{
    bool is_absolute = frame->path && g_path_is_absolute(frame->path);
    if (is_absolute && (!sources.named || g_file_test(frame->path, G_FILE_TEST_EXISTS)))
        return path_under(sources.folder, frame->path);
    return path_under(sources.folder, frame->path && !is_absolute ? frame->path : frame->file);
}

struct quote page_read_quote(const struct page *page, const struct frame *frame)
{
    struct quote quote = {0};
    if (!page->sources.folder || !frame || !frame->file || !frame->line)
        return quote;
    g_autofree char *path = find_source(page->sources, frame);
    struct stat status;
    if (!path || stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE)
        return quote;
    FILE *source = fopen(path, "re");
    if (!source)
        return quote;
    quote.marked = frame->line;
    quote.first = frame->line - MIN(frame->line - 1, LINES_AROUND);
    quote.lines = read_lines(source, quote.first, frame->line + LINES_AROUND);
    quote.stale = changed_since_recording(page->profile, &status);
    fclose(source);
    if (quote.lines->len <= quote.marked - quote.first)
        g_clear_pointer(&quote.lines, g_ptr_array_unref);
    return quote;
}

void page_write_quote(FILE *file, const struct quote *quote)
{
    write_lines(file, quote->lines, quote->first, quote->marked);
    if (quote->stale)
        fputs("<p class=\"stale\">This file is newer than the run: its lines may have moved.</p>",
              file);
}
