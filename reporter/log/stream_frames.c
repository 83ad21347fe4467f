/* Reads a slot's stream frame by frame, and past a bad frame finds the next good one. */
#include <inttypes.h>
#include <string.h>
#include <zstd.h>

#include "log/recording_parts.h"

enum {
    LARGEST_FRAME = 2 * LOG_MAX_BUFFER,
    SKIPPABLE_HEADER_BYTES = 8,
    /* Real records have times, which do not compress this far. */
    MAX_EXPANSION = 200,
    FREE_EXPANSION_BYTES = 8 << 20,
};

struct stream_reader {
    ZSTD_DCtx *context;
    uint8_t window[4 * LARGEST_FRAME];
    uint8_t buffer[LOG_MAX_BUFFER];
};

struct stream {
    struct recording *recording;
    const struct slot_copy *slot;
    guint piece;
    uint64_t position; /* of the end of the window */
    const uint8_t *at; /* what is left of the window */
    size_t size;
};

void stream_reader_free(struct stream_reader *reader)
{
    ZSTD_freeDCtx(reader->context);
    g_free(reader);
}

static void note_bad_stream(const struct stream *stream, const char *fault)
{
    recording_note_damage(stream->recording, "the stream of the slot at byte %" PRIu64 " %s",
                          stream->slot->offset, fault);
}

/* Adds to the window from the present piece, or moves on to the next. */
static void read_piece(struct stream *stream)
{
    struct stream_reader *reader = stream->recording->reader;
    const GArray *pieces = stream->slot->pieces;
    const struct stream_piece *piece = &g_array_index(pieces, struct stream_piece, stream->piece);
    if (piece->position > stream->position) {
        note_bad_stream(stream, "has a gap");
        stream->position = piece->position;
    }
    uint64_t end = MIN(piece->position + piece->size, stream->slot->stream_end);
    if (stream->piece + 1 < pieces->len)
        end = MIN(end, piece[1].position);
    size_t wanted = end > stream->position ? end - stream->position : 0;
    wanted = MIN(wanted, sizeof reader->window - stream->size);
    size_t got = recording_read(stream->recording, reader->window + stream->size, wanted,
                                piece->offset + stream->position - piece->position);
    stream->size += got;
    stream->position += got;
    stream->recording->bytes_read += got;
    if (got == 0)
        stream->piece++;
}

/* Makes sure that the window holds a whole frame, if the stream has one. */
static void fill_window(struct stream *stream)
{
    if (stream->size >= LARGEST_FRAME || stream->piece == stream->slot->pieces->len)
        return;
    stream->at = memmove(stream->recording->reader->window, stream->at, stream->size);
    while (stream->size < 2 * LARGEST_FRAME && stream->piece < stream->slot->pieces->len)
        read_piece(stream);
}

static uint32_t magic_at(const uint8_t *at)
{
    uint32_t magic;
    memcpy(&magic, at, sizeof magic);
    return GUINT32_FROM_LE(magic);
}

static bool is_skippable(uint32_t magic)
{
    return (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static void charge_expansion(struct recording *recording, size_t bytes)
{
    recording->expanded_bytes += bytes;
    if (recording->expanded_bytes > recording->bytes_read * MAX_EXPANSION + FREE_EXPANSION_BYTES)
        recording->over_limit = true;
}

/* The records of the frame that starts the window, or NULL. */
static const uint8_t *unpack_frame(struct stream *stream, size_t *packed_size, size_t *size)
{
    struct stream_reader *reader = stream->recording->reader;
    uint32_t magic = stream->size >= sizeof magic ? magic_at(stream->at) : 0;
    if (magic != ZSTD_MAGICNUMBER && !is_skippable(magic))
        return NULL;
    *packed_size = ZSTD_findFrameCompressedSize(stream->at, MIN(stream->size, LARGEST_FRAME));
    if (!ZSTD_isError(*packed_size) && is_skippable(magic)) {
        *size = *packed_size - SKIPPABLE_HEADER_BYTES;
        return stream->at + SKIPPABLE_HEADER_BYTES;
    }
    *size = ZSTD_isError(*packed_size)
                ? *packed_size
                : ZSTD_decompressDCtx(reader->context, reader->buffer, sizeof reader->buffer,
                                      stream->at, *packed_size);
    /* A failed attempt can take as long as a whole buffer. */
    charge_expansion(stream->recording, ZSTD_isError(*size) ? LOG_MAX_BUFFER : *size);
    return ZSTD_isError(*size) ? NULL : reader->buffer;
}

void stream_visit(struct recording *recording, const struct slot_copy *slot,
                  const struct record_visitor *visitor, struct record_last *last)
{
    if (!recording->reader) {
        recording->reader = g_new(struct stream_reader, 1);
        recording->reader->context = ZSTD_createDCtx();
    }
    struct stream stream = {recording, slot, 0, slot->stream_start, recording->reader->window, 0};
    for (fill_window(&stream); stream.size > 0 && !recording->over_limit; fill_window(&stream)) {
        size_t packed_size = 0, size = 0;
        const uint8_t *records = unpack_frame(&stream, &packed_size, &size);
        if (!records) {
            note_bad_stream(&stream, "has a bad frame");
            packed_size = 1;
        } else if (!record_decode_buffer(records, size, visitor, last)) {
            note_bad_stream(&stream, "has a bad record");
        }
        stream.at += packed_size;
        stream.size -= packed_size;
    }
    if (stream.position < slot->stream_end && !recording->over_limit)
        note_bad_stream(&stream, "ends early");
}
