#include "load/json_line.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char *skip_separators(const char *at)
{
    return at + strspn(at, " \t\r\n,:");
}

/* Moves past one key or value, and says whether it was the string `wanted`. */
static bool take_value(const char **at, const char *end, const char *wanted)
{
    json_error_t stop;
    json_t *value = json_loadb(*at, end - *at, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &stop);
    bool found = wanted && g_strcmp0(json_string_value(value), wanted) == 0;
    *at = value ? skip_separators(*at + stop.position) : end;
    json_decref(value);
    return found;
}

/* The start of the member or item that `step` names in the value at `at`, or NULL. */
static const char *find_child(const char *at, const char *end, const char *step)
{
    if (*at != '{' && *at != '[')
        return NULL;
    bool in_object = *at == '{';
    unsigned long wanted = strtoul(step, NULL, 10);
    at = skip_separators(at + 1);
    for (unsigned long index = 0; *at && *at != '}' && *at != ']'; index++) {
        if (in_object ? take_value(&at, end, step) : index == wanted)
            return at;
        take_value(&at, end, NULL);
    }
    return NULL;
}

unsigned json_line_of(const char *text, const char *place)
{
    const char *end = text + strlen(text);
    const char *at = skip_separators(text);
    g_auto(GStrv) steps = g_strsplit_set(place, ".[]", -1);
    for (char **step = steps; *step; step++) {
        const char *child = **step ? find_child(at, end, *step) : at;
        if (!child)
            break;
        at = child;
    }
    unsigned line = 1;
    for (const char *byte = text; byte < at; byte++)
        line += *byte == '\n';
    return line;
}
