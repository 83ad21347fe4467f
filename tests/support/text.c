#include "support/text.h"

#include <glib.h>

void *kept(void *memory)
{
    static GSList *all;
    all = g_slist_prepend(all, memory);
    return memory;
}

const char *text_format(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = g_strdup_vprintf(format, values);
    va_end(values);
    return kept(text);
}

const char *const *args_join(const char *const *first, const char *const *second)
{
    GPtrArray *all = g_ptr_array_new();
    for (; first && *first; first++)
        g_ptr_array_add(all, kept(g_strdup(*first)));
    for (; second && *second; second++)
        g_ptr_array_add(all, kept(g_strdup(*second)));
    g_ptr_array_add(all, NULL);
    return kept(g_ptr_array_free(all, FALSE));
}

int text_count(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}
