#include "load/text_file.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static char *fail_with_errno(const char *path, int number, GError **error)
{
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(number), "%s: %s", path,
                g_strerror(number));
    return NULL;
}

char *text_file_read(const char *path, unsigned max_mb, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_with_errno(path, errno, error);

    size_t max_bytes = (size_t)max_mb << 20;
    g_autoptr(GString) text = g_string_new(NULL);
    char piece[1 << 16];
    bool binary = false;
    for (size_t size;
         !binary && text->len <= max_bytes && (size = fread(piece, 1, sizeof piece, file)) > 0;) {
        binary = memchr(piece, '\0', size) != NULL;
        g_string_append_len(text, piece, (gssize)size);
    }
    int read_error = ferror(file) ? errno : 0;
    (void)fclose(file);

    if (read_error)
        return fail_with_errno(path, read_error, error);
    if (binary) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s: not UTF-8 text (it has NUL bytes, as UTF-16 does); save it as UTF-8",
                    path);
        return NULL;
    }
    if (text->len > max_bytes) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s: larger than %u MB, the limit for this kind of file", path, max_mb);
        return NULL;
    }
    size_t skipped = g_str_has_prefix(text->str, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return g_utf8_make_valid(text->str + skipped, -1);
}
