#include "log/writer.h"

#include "host/memory.h"
#include "host/sys.h"
#include "log/compress.h"
#include "log/run.h"

enum { SLOT_SIZE = 3 * LOG_PAGE, AREA_HEADER = 64, RETRY_NS = 10 * 1000 * 1000 };
/* A buffer is a little smaller than a stream's chunk, so that no frame needs two new chunks. */
enum { CHUNK_SIZE = LOG_MAX_BUFFER, BUFFER_SIZE = LOG_MAX_BUFFER - 512 };
/* When a buffer cannot be emptied, events stop this far from its end. */
enum { KEPT_FOR_DEFINITIONS = 2 * LOG_MAX_RECORD };

/* Without these, the counters and the thread dump would make no sense. */
static bool is_essential(enum log_record_type type)
{
    return type == LOG_MODULE || type == LOG_STACK || type == LOG_TEXT || type == LOG_ORIGIN ||
           type == LOG_MISUSE || type == LOG_BLIND_SPOT;
}

static log_area area_at(uint64_t offset, size_t size)
{
    return offset / 8 << LOG_AREA_SIZE_BITS | size;
}

bool log_writer_open(struct log_writer *writer, size_t held, size_t counters, size_t tallies)
{
    struct piece piece = space_take(SLOT_SIZE);
    struct log_slot *slot = piece.start;
    if (!slot)
        return false;
    uint64_t offset = piece.offset + memory_round_up(sizeof *slot, 64);
    slot->held = area_at(offset, held);
    slot->counters = area_at(offset += held, counters);
    slot->tallies = area_at(offset += counters, tallies);
    offset += tallies;
    slot->buffer = area_at(offset, piece.offset + SLOT_SIZE - offset);

    *writer = (struct log_writer){.slot = slot, .slot_offset = piece.offset};
    writer->next = writer->buffer = log_first_area(writer, slot->buffer);
    writer->capacity = log_area_bytes(slot->buffer);
    return true;
}

void log_writer_show(struct log_writer *writer)
{
    space_publish((struct piece){writer->slot, writer->slot_offset}, LOG_CHUNK_SLOT, SLOT_SIZE, 0,
                  0);
}

void *log_first_area(const struct log_writer *writer, log_area area)
{
    return (char *)writer->slot + (log_area_offset(area) - writer->slot_offset);
}

void *log_new_area(struct log_writer *writer, size_t size, log_area *area)
{
    size_t chunk_size = memory_round_up(AREA_HEADER + size, LOG_PAGE);
    struct piece piece = space_take(chunk_size);
    if (!piece.start)
        return NULL;
    space_publish(piece, LOG_CHUNK_AREA, chunk_size, writer->slot_offset, 0);
    *area = area_at(piece.offset + AREA_HEADER, size);
    return (char *)piece.start + AREA_HEADER;
}

void log_switch_thread(struct log_writer *writer, uint32_t thread)
{
    PUBLISH(writer->slot->thread, thread);
    writer->roomy_end = NULL;
}

/* Most threads log little, so a buffer has its full size only once it has filled. */
static void grow_buffer(struct log_writer *writer)
{
    log_area area;
    uint8_t *buffer = log_new_area(writer, BUFFER_SIZE, &area);
    if (!buffer)
        return;
    size_t used = writer->next - writer->buffer;
    writer->buffer = memcpy(buffer, writer->buffer, used);
    writer->next = buffer + used;
    writer->capacity = BUFFER_SIZE;
    PUBLISH(writer->slot->buffer, area);
    space_rest((char *)writer->slot + LOG_PAGE, SLOT_SIZE - LOG_PAGE);
}

/* Moves as much of `bytes` as fits to the stream's last chunk. */
static void fill_chunk(struct log_writer *writer, struct iovec *bytes)
{
    size_t size = bytes->iov_len < writer->chunk_room ? bytes->iov_len : writer->chunk_room;
    if (!size)
        return;
    memcpy(writer->chunk + CHUNK_SIZE - writer->chunk_room, bytes->iov_base, size);
    writer->chunk_room -= size;
    writer->streamed += size;
    *bytes = (struct iovec){(char *)bytes->iov_base + size, bytes->iov_len - size};
}

static void begin_chunk(struct log_writer *writer, struct piece piece)
{
    if (writer->chunk)
        space_unmap(writer->chunk, CHUNK_SIZE);
    space_publish(piece, LOG_CHUNK_STREAM, CHUNK_SIZE, writer->slot_offset, writer->streamed);
    writer->chunk = piece.start;
    writer->chunk_room = CHUNK_SIZE - sizeof(struct log_chunk);
}

static bool store_frame(void *context, struct iovec head, struct iovec body)
{
    struct log_writer *writer = context;
    if (head.iov_len + body.iov_len > writer->chunk_room) {
        struct piece next = space_take_limited(CHUNK_SIZE);
        if (!next.start)
            return false;
        fill_chunk(writer, &head);
        fill_chunk(writer, &body);
        begin_chunk(writer, next);
    }
    fill_chunk(writer, &head);
    fill_chunk(writer, &body);
    space_rest(writer->chunk, CHUNK_SIZE);
    return true;
}

void log_flush(struct log_writer *writer)
{
    if (writer->retry_ns && run_now_ns() < writer->retry_ns)
        return;
    struct signal_mask mask = sys_block_signals();
    writer->roomy_end = NULL;
    if (compress_frame(writer->buffer, writer->next - writer->buffer, store_frame, writer)) {
        PUBLISH(writer->slot->committed, writer->streamed << LOG_BUFFERED_BITS);
        writer->next = writer->buffer;
        writer->time_ns = writer->retry_ns = 0;
        writer->announced = 0;
    } else {
        writer->retry_ns = run_now_ns() + RETRY_NS;
    }
    sys_restore_signals(mask);
}

static size_t room_left(const struct log_writer *writer)
{
    return writer->buffer + writer->capacity - writer->next;
}

static void announce_thread(struct log_writer *writer)
{
    writer->announced = writer->slot->thread;
    *writer->next = LOG_THREAD;
    log_commit(writer, log_put(writer->next + LOG_RECORD_HEADER, writer->announced));
}

uint8_t *log_make_room(struct log_writer *writer, enum log_record_type type)
{
    size_t event_room = LOG_MAX_RECORD + KEPT_FOR_DEFINITIONS;
    bool wanted = is_essential(type) || !LOAD(space.nearly_full);
    if (wanted && room_left(writer) <= event_room) {
        if (writer->capacity < BUFFER_SIZE)
            grow_buffer(writer);
        else
            log_flush(writer);
    }
    if (!wanted || room_left(writer) <= (is_essential(type) ? LOG_MAX_RECORD : event_room)) {
        STORE(writer->slot->dropped_events, writer->slot->dropped_events + 1);
        return NULL;
    }
    if (writer->announced != writer->slot->thread)
        announce_thread(writer);
    writer->roomy_end =
        LOAD(space.nearly_full) ? NULL : writer->buffer + writer->capacity - event_room;
    return writer->next;
}

uint8_t *log_put_bytes(uint8_t *at, const void *bytes, size_t size)
{
    return mempcpy(log_put(at, size), bytes, size);
}

uint8_t *log_put_text(uint8_t *at, const char *text)
{
    return log_put_bytes(at, text, strnlen(text, LOG_MAX_TEXT));
}

bool log_write(struct log_writer *writer, enum log_record_type type, const uint64_t *fields,
               size_t count)
{
    uint8_t *at = log_begin(writer, type);
    if (at)
        log_commit(writer, log_put_all(at, fields, count));
    return at;
}
