/* Writes one slot's records. Only the thread that owns the slot may use it. */
#pragma once

#include <stddef.h>
#include <string.h>

#include "host/compiler.h"
#include "log/format.h"
#include "log/space.h"

/* No record is longer, and nothing else may be written between log_begin and log_commit. */
enum { LOG_MAX_RECORD = 2048, LOG_RECORD_HEADER = 3 };

struct log_writer {
    uint8_t *next;
    uint8_t *roomy_end; /* below it any record fits at once; NULL when there is more to do first */
    uint64_t time_ns;   /* of the buffer's last timed record */
    uint64_t streamed;
    struct log_slot *slot;
    uint64_t slot_offset;
    uint8_t *buffer;
    uint32_t capacity;
    uint32_t announced; /* the thread that the buffer's last LOG_THREAD names */
    char *chunk;        /* the stream's last */
    size_t chunk_room;
    uint64_t retry_ns;
};

/* Takes a slot whose first areas have these sizes. The caller publishes it with log_writer_show. */
bool log_writer_open(struct log_writer *writer, size_t held, size_t counters, size_t tallies);
void log_writer_show(struct log_writer *writer);
void *log_first_area(const struct log_writer *writer, log_area area);

/* A zeroed area of at least `size` bytes. Readers see it once `*area` is stored in the slot. */
void *log_new_area(struct log_writer *writer, size_t size, log_area *area);

/* Later records are this thread's; 0 between threads. */
void log_switch_thread(struct log_writer *writer, uint32_t thread);

uint8_t *log_make_room(struct log_writer *writer, enum log_record_type type);
void log_flush(struct log_writer *writer);

/* Where the fields go, or NULL if the record is dropped, which is counted. */
INLINE uint8_t *log_begin(struct log_writer *writer, enum log_record_type type)
{
    uint8_t *at =
        LIKELY(writer->next < writer->roomy_end) ? writer->next : log_make_room(writer, type);
    if (UNLIKELY(!at))
        return NULL;
    *at = type;
    return at + LOG_RECORD_HEADER;
}

INLINE void log_commit(struct log_writer *writer, uint8_t *end)
{
    uint16_t size = end - writer->next - LOG_RECORD_HEADER;
    memcpy(writer->next + 1, &size, sizeof size);
    writer->next = end;
    PUBLISH(writer->slot->committed,
            writer->streamed << LOG_BUFFERED_BITS | (uint64_t)(end - writer->buffer));
    IN_ORDER();
}

/* Call it when the thread holds no lock, so that a full buffer seldom finds it holding one. */
INLINE void log_flush_if_due(struct log_writer *writer)
{
    if (UNLIKELY(writer->next - writer->buffer > LOG_MAX_BUFFER * 3 / 4))
        log_flush(writer);
}

INLINE uint8_t *log_put(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = value | 0x80;
    *at++ = value;
    return at;
}

INLINE uint8_t *log_put_time(struct log_writer *writer, uint8_t *at, uint64_t time_ns)
{
    int64_t change = time_ns - writer->time_ns;
    writer->time_ns = time_ns;
    return log_put(at, (uint64_t)change << 1 ^ (uint64_t)(change >> 63));
}

INLINE uint8_t *log_put_all(uint8_t *at, const uint64_t *fields, size_t count)
{
#pragma GCC unroll 12
    for (size_t i = 0; i < count; i++)
        at = log_put(at, fields[i]);
    return at;
}

uint8_t *log_put_bytes(uint8_t *at, const void *bytes, size_t size);
uint8_t *log_put_text(uint8_t *at, const char *text);

#define LOG_FIELDS(...) (const uint64_t[]){__VA_ARGS__}, COUNT_OF(((const uint64_t[]){__VA_ARGS__}))

/* Whole records of numbers. Each returns whether it was kept. */
bool log_write(struct log_writer *writer, enum log_record_type type, const uint64_t *fields,
               size_t count);

INLINE bool log_write_timed(struct log_writer *writer, enum log_record_type type, uint64_t time_ns,
                            const uint64_t *fields, size_t count)
{
    uint8_t *at = log_begin(writer, type);
    if (at)
        log_commit(writer, log_put_all(log_put_time(writer, at, time_ns), fields, count));
    return at;
}
