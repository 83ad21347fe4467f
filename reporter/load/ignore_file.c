#include "load/ignore_file.h"

#include <stdbool.h>
#include <string.h>

#include "load/text_file.h"

enum { MAX_FILE_MB = 1, MAX_LINE_BYTES = 4096 };

#define EXAMPLE "as in: lock=log_lock call=write # the log is on a local disk"

static const char *const field_names[IGNORE_FIELD_COUNT + 1] = {
    [IGNORE_ID] = "id",     [IGNORE_KIND] = "kind",     [IGNORE_LOCK] = "lock",
    [IGNORE_CALL] = "call", [IGNORE_PEER] = "peer",     [IGNORE_FUNCTION] = "function",
    [IGNORE_FILE] = "file", [IGNORE_MODULE] = "module", [IGNORE_MESSAGE] = "message",
};

#define REJECT(error, ...) \
    (g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, __VA_ARGS__), false)

static void condition_clear(void *data)
{
    g_pattern_spec_free(((struct ignore_condition *)data)->pattern);
}

static void entry_free(void *data)
{
    struct ignore_entry *entry = data;
    g_free(entry->place);
    g_free(entry->text);
    g_free(entry->reason);
    g_array_unref(entry->conditions);
    g_free(entry);
}

static bool add_condition(struct ignore_entry *entry, const char *word, GError **error)
{
    const char *equals = strchr(word, '=');
    if (!equals)
        return REJECT(error,
                      "'%s' is not FIELD=PATTERN; quote a pattern that has spaces, and "
                      "start the reason with #, " EXAMPLE,
                      word);

    g_autofree char *name = g_ascii_strdown(word, equals - word);
    for (enum ignore_field field = 0; field < IGNORE_FIELD_COUNT; field++) {
        if (strcmp(name, field_names[field]) != 0)
            continue;
        if (!equals[1])
            return REJECT(error, "%s= has no pattern", name);
        struct ignore_condition condition = {field, g_pattern_spec_new(equals + 1)};
        g_array_append_val(entry->conditions, condition);
        return true;
    }
    g_autofree char *known = g_strjoinv(", ", (char **)field_names);
    return REJECT(error, "unknown field '%s'; the fields are %s", name, known);
}

/* The reason starts at the first # that follows a space outside quotes. */
static const char *find_reason(const char *line)
{
    for (const char *mark = strchr(line, '#'); mark; mark = strchr(mark + 1, '#')) {
        g_autofree char *before = g_strndup(line, mark - line);
        g_autofree char *unquoted = g_shell_unquote(before, NULL);
        if (unquoted && mark > line && mark[-1] == ' ')
            return mark;
    }
    return line + strlen(line);
}

static bool parse_entry(struct ignore_entry *entry, const char *line, GError **error)
{
    if (strlen(line) > MAX_LINE_BYTES)
        return REJECT(error, "the line is longer than %d bytes", MAX_LINE_BYTES);

    const char *mark = find_reason(line);
    entry->text = g_strchomp(g_strndup(line, mark - line));
    entry->reason = g_strstrip(g_strdup(mark + strspn(mark, "#")));

    g_autoptr(GRegex) spaced_equals = g_regex_new("(^| )(\\w+) *=( +(?!\\w+ *=| ))?", 0, 0, NULL);
    g_autofree char *tight = g_regex_replace(spaced_equals, entry->text, -1, 0, "\\1\\2=", 0, NULL);
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(tight, NULL, &words, NULL))
        return REJECT(error, "a quote is not closed");
    for (char **word = words; *word; word++) {
        if (!add_condition(entry, *word, error))
            return false;
    }
    if (!*entry->reason)
        return REJECT(error, "the entry has no reason; add one after #, " EXAMPLE);
    return true;
}

GPtrArray *ignore_file_load(const char *path, GError **error)
{
    g_autofree char *text = text_file_read(path, MAX_FILE_MB, error);
    if (!text)
        return NULL;

    /* Text pasted from a page or a chat has spaces of other kinds. */
    g_autoptr(GRegex) blank = g_regex_new("[\\h\\x{200b}\\x{feff}]", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(blank, text, -1, 0, " ", 0, NULL);
    g_auto(GStrv) lines = g_regex_split_simple("\\r\\n|\\r|\\n", plain, 0, 0);

    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
    for (unsigned index = 0; lines[index]; index++) {
        const char *line = g_strstrip(lines[index]);
        if (!*line || *line == '#')
            continue;
        struct ignore_entry *entry = g_new0(struct ignore_entry, 1);
        entry->place = g_strdup_printf("%s:%u", path, index + 1);
        entry->conditions = g_array_new(false, false, sizeof(struct ignore_condition));
        g_array_set_clear_func(entry->conditions, condition_clear);
        g_ptr_array_add(entries, entry);
        if (!parse_entry(entry, line, error)) {
            g_prefix_error(error, "%s: ", entry->place);
            return NULL;
        }
    }
    return g_steal_pointer(&entries);
}
