#include "log/record.h"

#include <glib.h>
#include <string.h>

enum { RECORD_HEADER_BYTES = 3 };

/* A number has the limit that `limits` gives it. The fields after NUMBER are not single numbers. */
enum field {
    END,
    TIME,
    SPAN,
    ID,
    ORIGIN,
    CALL,
    FLAGS,
    KIND,
    PID,
    COUNT,
    NUMBER,
    TEXT,
    HOLDS,
    FRAMES
};

static const uint64_t limits[NUMBER + 1] = {
    [TIME] = RECORD_TIME_LIMIT - 1,
    [SPAN] = RECORD_TIME_LIMIT - 1,
    [ID] = LOG_MAX_IDS,
    [ORIGIN] = LOG_MAX_ORIGINS,
    [CALL] = CALL_COUNT - 1,
    [FLAGS] = UINT16_MAX,
    [KIND] = LOG_CONCURRENT,
    [PID] = UINT32_MAX,
    [COUNT] = UINT64_C(1) << 56,
    [NUMBER] = UINT64_MAX,
};

static const uint8_t layouts[][RECORD_MAX_NUMBERS] = {
    [LOG_THREAD] = {PID},
    [LOG_THREAD_END] = {PID, PID, NUMBER, SPAN, SPAN, TEXT, HOLDS},
    [LOG_THREAD_CREATE] = {TIME, NUMBER, ID},
    [LOG_MODULE] = {ID, NUMBER, NUMBER, NUMBER, NUMBER, NUMBER, TEXT, TEXT},
    [LOG_STACK] = {ID, FRAMES},
    [LOG_TEXT] = {ID, TEXT},
    [LOG_ORIGIN] = {ORIGIN, KIND, FLAGS, ID, ID, NUMBER, ID},
    [LOG_COUNT] = {ORIGIN, COUNT},
    [LOG_TALLY] = {NUMBER, COUNT, SPAN, SPAN},
    [LOG_WAIT] = {TIME, SPAN, NUMBER, ORIGIN, CALL, FLAGS, ID},
    [LOG_HOLD] = {TIME, SPAN, NUMBER, ORIGIN, FLAGS, ID, ID, COUNT, SPAN},
    [LOG_BLOCK] = {TIME, SPAN, CALL, FLAGS, ID, NUMBER, ID, PID, ID, SPAN, NUMBER, ORIGIN, HOLDS},
    [LOG_TRACED_HOLD] = {TIME, SPAN, NUMBER, ORIGIN, FLAGS, ID},
    [LOG_ORDER] = {TIME, HOLDS},
    [LOG_MISUSE] = {TIME, FLAGS, NUMBER, ORIGIN, ID, PID, ID},
    [LOG_SPIN] = {TIME, SPAN, NUMBER, ORIGIN, CALL, ID, COUNT},
    [LOG_SPAWN] = {TIME, PID, TEXT},
    [LOG_CHILD_END] = {TIME, PID, NUMBER},
    [LOG_BLIND_SPOT] = {TEXT},
    [LOG_JAVA_METHOD] = {ID, ID, ID},
    [LOG_JAVA_STACK] = {ID, FRAMES},
    [LOG_JAVA_THREAD] = {PID, FLAGS, NUMBER, TEXT},
    [LOG_JAVA_WAIT] = {TIME, SPAN, NUMBER, ORIGIN, CALL, FLAGS, ID, PID},
    [LOG_JAVA_HOLD] = {TIME, SPAN, NUMBER, ORIGIN, FLAGS, ID, ID, PID},
    [LOG_SIGHTING] = {TIME, PID, SPAN, CALL, FLAGS, ID, NUMBER, ID, NUMBER, ORIGIN, NUMBER, HOLDS},
};

/* After a failure every read gives 0, so that one check at the end is enough. */
struct cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool failed;
};

static uint64_t fail(struct cursor *cursor)
{
    cursor->at = cursor->end;
    cursor->failed = true;
    return 0;
}

static inline uint64_t read_number(struct cursor *cursor, uint64_t limit)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && cursor->at < cursor->end; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value <= limit ? value : fail(cursor);
    }
    return fail(cursor);
}

static inline uint64_t read_time(struct cursor *cursor, uint64_t *previous_ns)
{
    uint64_t zigzag = read_number(cursor, UINT64_MAX);
    *previous_ns += zigzag >> 1 ^ -(zigzag & 1);
    return *previous_ns <= limits[TIME] ? *previous_ns : fail(cursor);
}

static inline struct record_text read_text(struct cursor *cursor)
{
    size_t size = read_number(cursor, LOG_MAX_TEXT);
    if (size > (size_t)(cursor->end - cursor->at))
        size = fail(cursor);
    cursor->at += size;
    return (struct record_text){(const char *)cursor->at - size, size};
}

static inline void read_holds(struct cursor *cursor, struct record *record)
{
    record->list_size = read_number(cursor, LOG_MAX_LISTED_HOLDS);
    for (struct record_hold *hold = record->holds; hold < record->holds + record->list_size;
         hold++) {
        hold->lock = read_number(cursor, limits[NUMBER]);
        hold->origin = read_number(cursor, limits[ORIGIN]);
        hold->flags = read_number(cursor, limits[FLAGS]);
        hold->stack = read_number(cursor, limits[ID]);
        hold->mark = read_number(cursor, limits[NUMBER]);
    }
}

static inline void read_frames(struct cursor *cursor, struct record *record)
{
    record->list_size = read_number(cursor, LOG_MAX_FRAMES);
    for (uint32_t i = 0; i < record->list_size; i++) {
        record->frames[i].module = read_number(cursor, limits[ID]);
        record->frames[i].address = read_number(cursor, limits[NUMBER]);
    }
}

static inline bool read_fields(struct cursor cursor, struct record *record, uint64_t *previous_ns)
{
    uint64_t *number = record->numbers;
    struct record_text *text = record->texts;
    for (const uint8_t *field = layouts[record->type]; *field != END; field++) {
        if (*field == TIME)
            *number++ = read_time(&cursor, previous_ns);
        else if (*field <= NUMBER)
            *number++ = read_number(&cursor, limits[*field]);
        else if (*field == TEXT)
            *text++ = read_text(&cursor);
        else if (*field == HOLDS)
            read_holds(&cursor, record);
        else
            read_frames(&cursor, record);
    }
    return !cursor.failed;
}

bool record_decode_buffer(const uint8_t *bytes, size_t size, const struct record_visitor *visitor,
                          struct record_last *last)
{
    if (size == 0 || bytes[0] != LOG_THREAD)
        return size == 0;
    struct record record;
    memset(record.numbers, 0, sizeof record.numbers);
    record.open = false;
    uint64_t previous_ns = 0;
    const uint8_t *end = bytes + size;
    while (end - bytes >= RECORD_HEADER_BYTES) {
        unsigned type = bytes[0];
        size_t length = bytes[1] | bytes[2] << 8;
        const uint8_t *fields = bytes + RECORD_HEADER_BYTES;
        if (type == 0 || length > (size_t)(end - fields))
            return false;
        bytes = fields + length;
        last->type = type;
        if (type >= G_N_ELEMENTS(layouts) || !(visitor->wanted & RECORD_BIT(type)))
            continue;
        record.type = type;
        if (!read_fields((struct cursor){fields, bytes, false}, &record, &previous_ns))
            return false;
        visitor->visit(visitor->context, &record);
    }
    memcpy(last->numbers, record.numbers, sizeof last->numbers);
    return bytes == end;
}

bool record_is_sound(const struct record *record)
{
    const uint8_t *layout = layouts[record->type];
    for (size_t i = 0; layout[i] != END && layout[i] <= NUMBER; i++)
        if (record->numbers[i] > limits[layout[i]])
            return false;
    return true;
}
