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

void page_write_source(const struct page *page, const struct frame *frame)
{
    if (!page->source_dir || !frame || !frame->file || !frame->line)
        return;
    g_autofree char *path = path_under(page->source_dir, frame->file);
    struct stat status;
    if (!path || stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE)
        return;
    FILE *source = fopen(path, "re");
    if (!source)
        return;
    uint32_t first = frame->line - MIN(frame->line - 1, LINES_AROUND);
    g_autoptr(GPtrArray) lines = read_lines(source, first, frame->line + LINES_AROUND);
    fclose(source);
    if (lines->len <= frame->line - first)
        return;
    write_lines(page->file, lines, first, frame->line);
    if (changed_since_recording(page->profile, &status))
        fputs("<p class=\"stale\">This file is newer than the run: its lines may have moved.</p>",
              page->file);
}
