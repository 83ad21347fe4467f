#include "log/compress.h"

#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include "arch/frames.h"
#include "host/compiler.h"
#include "host/memory.h"
#include "log/format.h"

enum { COMPRESSORS = 8, LEVEL = 1, HASH_BITS = 12 };

struct workspace {
    char stack[64 << 10]; /* the host's may be too small for zstd */
    char context[256 << 10];
    char frame[ZSTD_COMPRESSBOUND(LOG_MAX_BUFFER)];
};

static WIPED struct compressor {
    bool claimed;
    struct workspace *workspace;
    ZSTD_CCtx *zstd;
    const void *bytes;
    size_t size, frame_size;
} compressors[COMPRESSORS];

static void compress(void *argument)
{
    struct compressor *compressor = argument;
    struct workspace *workspace = compressor->workspace;
    if (!compressor->zstd) {
        compressor->zstd = ZSTD_initStaticCCtx(workspace->context, sizeof workspace->context);
        ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, LEVEL);
        ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_hashLog, HASH_BITS);
        ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1);
    }
    size_t size = ZSTD_compress2(compressor->zstd, workspace->frame, sizeof workspace->frame,
                                 compressor->bytes, compressor->size);
    compressor->frame_size = ZSTD_isError(size) ? 0 : size;
}

static struct compressor *claim(void)
{
    for (struct compressor *each = compressors; each < compressors + COMPRESSORS; each++) {
        if (!REPLACE(each->claimed, false, true))
            continue;
        if (each->workspace || (each->workspace = memory_take(sizeof *each->workspace)))
            return each;
        PUBLISH(each->claimed, false);
        break;
    }
    return NULL;
}

static bool store_uncompressed(const void *bytes, size_t size, compress_sink *sink, void *context)
{
    uint32_t header[] = {ZSTD_MAGIC_SKIPPABLE_START, size};
    return sink(context, (struct iovec){header, sizeof header},
                (struct iovec){(void *)bytes, size});
}

bool compress_frame(const void *bytes, size_t size, compress_sink *sink, void *context)
{
    struct compressor *compressor = claim();
    if (!compressor)
        return store_uncompressed(bytes, size, sink, context);
    struct workspace *workspace = compressor->workspace;
    compressor->bytes = bytes;
    compressor->size = size;
    arch_call_on_stack(compressor, compress, workspace->stack + sizeof workspace->stack);
    struct iovec frame = {workspace->frame, compressor->frame_size};
    bool stored = frame.iov_len ? sink(context, (struct iovec){0}, frame)
                                : store_uncompressed(bytes, size, sink, context);
    PUBLISH(compressor->claimed, false);
    return stored;
}
