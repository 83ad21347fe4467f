/* A line for each stack: its frames from the outermost, joined by semicolons, then nanoseconds. */
#include <inttypes.h>

#include "output/exports.h"
#include "output/sample_path.h"

struct line {
    char *frames;
    uint64_t ns;
};

/* The format has no escapes, so what would end a frame or a line is replaced. */
static void append_name(GString *frames, const char *name)
{
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character >= ' ' && character <= '~')
            g_string_append_c(frames, character == ';' ? ':' : *at);
        else
            g_string_append_unichar(frames, g_unichar_isgraph(character) ? character : '?');
    }
}

/* flamegraph.pl takes a line that ends in two numbers for a comparison. */
static void join_trailing_number(GString *frames)
{
    size_t at = frames->len;
    while (at && (g_ascii_isdigit(frames->str[at - 1]) || frames->str[at - 1] == '.'))
        at--;
    if (at && frames->str[at - 1] == ' ')
        frames->str[at - 1] = '_';
}

static char *fold(const struct sample *sample, GArray *steps)
{
    GString *frames = g_string_new(NULL);
    sample_path(sample, steps);
    EACH_VALUE (const struct step, step, steps) {
        g_autofree char *name = step_export_name(sample, step);
        if (frames->len)
            g_string_append_c(frames, ';');
        append_name(frames, name);
    }
    join_trailing_number(frames);
    return g_string_free(frames, FALSE);
}

static int by_frames(gconstpointer first, gconstpointer second)
{
    return strcmp(((const struct line *)first)->frames, ((const struct line *)second)->frames);
}

void folded_write(FILE *file, const struct profile *profile, struct export_options options)
{
    g_autoptr(Samples) samples = samples_of_events(profile, options.view, NULL, NULL);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct step));
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct line));
    g_autoptr(GHashTable) positions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_POINTER (const struct sample, sample, samples->list) {
        if (!sample->ns || (sample->idle && !options.idle))
            continue;
        struct line line = {fold(sample, steps), sample->ns};
        guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, line.frames));
        if (position) {
            g_array_index(lines, struct line, position - 1).ns += line.ns;
            g_free(line.frames);
        } else {
            g_array_append_val(lines, line);
            g_hash_table_insert(positions, line.frames, GUINT_TO_POINTER(lines->len));
        }
    }
    g_array_sort(lines, by_frames);
    EACH_VALUE (const struct line, line, lines)
        fprintf(file, "%s %" PRIu64 "\n", line->frames, line->ns);
}
