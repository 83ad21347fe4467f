/* Records as the loader sees them: decoded, and with every field within its range. format.h gives
 * their meaning. An id is in range, but may have no definition. */
#pragma once

#include <stddef.h>

#include "log/format.h"

/* Times and durations are below this, about nine years, so that sums of a few cannot wrap. */
#define RECORD_TIME_LIMIT (UINT64_C(1) << 58)

enum { RECORD_MAX_NUMBERS = 16, RECORD_MAX_TEXTS = 2 };

struct record_hold {
    uint64_t lock, origin, flags, stack, mark;
};

/* In a Java stack, a method and a line. */
struct record_frame {
    uint64_t module, address;
};

/* Not terminated, and may hold any bytes. */
struct record_text {
    const char *bytes;
    size_t size;
};

struct record {
    enum log_record_type type;
    /* Each type's numbers, in the order of the log. */
    union {
        uint64_t numbers[RECORD_MAX_NUMBERS];
        uint64_t id; /* of a thread or a definition */
        struct {
            uint64_t id, tid, handle, started_ns, ended_ns;
        } thread_end;
        struct {
            uint64_t time_ns, handle, stack;
        } create;
        struct {
            uint64_t id, bias, lowest, size, file_size, file_mtime_s;
        } module;
        struct record_origin {
            uint64_t id, kind, flags, stack, module, address, name;
        } origin;
        struct {
            uint64_t index, value;
        } count;
        struct log_tally tally;
        struct {
            uint64_t time_ns, duration_ns, lock, origin, call, flags, stack;
            uint64_t thread; /* of a LOG_JAVA_WAIT */
        } wait;
        struct log_burst hold;
        struct {
            uint64_t time_ns, duration_ns, call, flags, stack, object, peer;
            uint64_t waker, waker_stack, woken_after_ns, mutex, mutex_origin;
        } block;
        struct {
            uint64_t time_ns, duration_ns, lock, origin, flags, stack;
        } traced;
        struct {
            uint64_t time_ns;
        } order;
        struct {
            uint64_t time_ns, misuse, lock, origin, stack, other_thread, other_stack;
        } misuse;
        struct log_spin spin;
        struct {
            uint64_t time_ns, pid, status; /* a spawn has no status */
        } child;
        struct record_method {
            uint64_t id, name, file;
        } method;
        struct {
            uint64_t id, flags, queue;
        } java_thread;
        struct {
            uint64_t as_in_hold[7], thread;
        } java_hold;
        struct {
            uint64_t time_ns, thread, since_ns, call, flags, stack, object, peer, lock, origin,
                queue;
        } sighting;
    };
    bool open; /* it is the slot's present state, and may still grow */
    struct record_text texts[RECORD_MAX_TEXTS];
    uint32_t list_size;
    union {
        struct record_hold holds[LOG_MAX_LISTED_HOLDS];
        struct record_frame frames[LOG_MAX_FRAMES];
    };
};

/* A set of record types. Times are coded against each other, so a set must have every type that
 * has a `time`, or none. */
typedef uint32_t record_set;
#define RECORD_BIT(type) ((record_set)1 << (type))
#define RECORDS_OF_DEFINITIONS                                               \
    (RECORD_BIT(LOG_MODULE) | RECORD_BIT(LOG_STACK) | RECORD_BIT(LOG_TEXT) | \
     RECORD_BIT(LOG_ORIGIN) | RECORD_BIT(LOG_JAVA_METHOD) | RECORD_BIT(LOG_JAVA_STACK))

struct record_visitor {
    record_set wanted;
    /* The record lasts until this returns. */
    void (*visit)(void *context, const struct record *record);
    void *context;
};

/* What the latest record was, wanted or not; and its first numbers, if it was wanted. */
struct record_last {
    unsigned type;
    uint64_t numbers[3];
};

/* Visits the records of one buffer, up to the first that is unsound. Returns false if one is. */
bool record_decode_buffer(const uint8_t *bytes, size_t size, const struct record_visitor *visitor,
                          struct record_last *last);

/* Checks the numbers of a record that was not decoded, but made from a slot's state. */
bool record_is_sound(const struct record *record);

struct tally_key {
    enum log_tally_kind kind;
    uint32_t subject;
    uint32_t stack;
};

static inline struct tally_key record_tally_key(uint64_t key)
{
    return (struct tally_key){key >> 56, key >> 40 & 0xffff, key >> 16 & 0xffffff};
}
