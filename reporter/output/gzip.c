#include "output/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

/* Higher levels take three times as long on columns of numbers, to save a few percent. */
enum { LEVEL = 3, GZIP_WINDOW_BITS = MAX_WBITS + 16 };

GBytes *gzip_compress(const void *data, size_t size)
{
    z_stream stream = {.next_in = data};
    if (deflateInit2(&stream, LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");
    size_t room = deflateBound(&stream, size);
    unsigned char *compressed = stream.next_out = g_malloc(room);
    /* zlib takes at most 4 GB at a time. */
    do {
        stream.avail_in = MIN(size - stream.total_in, G_MAXUINT);
        stream.avail_out = MIN(room - stream.total_out, G_MAXUINT);
    } while (deflate(&stream, size - stream.total_in > G_MAXUINT ? Z_NO_FLUSH : Z_FINISH) == Z_OK);
    size_t used = stream.total_out;
    deflateEnd(&stream);
    return g_bytes_new_take(compressed, used);
}
