/* Copies a slot, whose thread may be changing it. */
#include <inttypes.h>
#include <linux/futex.h>
#include <string.h>

#include "log/recording_parts.h"

enum { ATTEMPTS = 16 };

static void note_bad_slot(struct recording *recording, const struct slot_copy *copy)
{
    recording_note_damage(recording, "the slot at byte %" PRIu64 " is inconsistent", copy->offset);
}

/* The areas of a sound file do not overlap, so together they are no larger than it is. */
static bool may_read_area(struct recording *recording, size_t size)
{
    recording->area_bytes += size;
    uint64_t growth = recording->is_current ? recording->file_size + (1 << LOG_AREA_SIZE_BITS) : 0;
    return recording->area_bytes <= recording->file_size + growth;
}

/* Sets `*size` to what could be read, and clears `*sound` if that is less. */
static void *read_area(struct recording *recording, log_area area, size_t *size, bool *sound)
{
    size_t wanted = *size;
    void *bytes = NULL;
    *size = 0;
    if (wanted > 0 && wanted <= log_area_bytes(area) && may_read_area(recording, wanted)) {
        bytes = g_malloc(wanted);
        *size = recording_read(recording, bytes, wanted, log_area_offset(area));
    }
    *sound &= *size == wanted;
    return bytes;
}

static void read_held(struct recording *recording, struct slot_copy *copy, bool *sound)
{
    size_t size = log_area_bytes(copy->slot.held);
    g_autofree struct log_held *held = read_area(recording, copy->slot.held, &size, sound);
    g_array_set_size(copy->held, 0);
    for (size_t i = 0; i < size / sizeof *held; i++) {
        if (!(held[i].flags & LOG_HOLD_SINCE))
            held[i].since_ns = 0;
        if (held[i].lock && held[i].since_ns >= RECORD_TIME_LIMIT)
            *sound = false;
        else if (held[i].lock)
            g_array_append_val(copy->held, held[i]);
    }
}

static void read_counters(struct recording *recording, struct slot_copy *copy, bool *sound)
{
    size_t size = log_area_bytes(copy->slot.counters);
    g_autofree uint64_t *words = read_area(recording, copy->slot.counters, &size, sound);
    g_array_set_size(copy->counters, 0);
    for (size_t i = 0; i < size / sizeof *words; i++) {
        struct slot_counter counter = {i, log_counter_value(words[i])};
        if (counter.value)
            g_array_append_val(copy->counters, counter);
    }
}

static void read_tallies(struct recording *recording, struct slot_copy *copy, bool *sound)
{
    size_t size = log_area_bytes(copy->slot.tallies);
    g_autofree struct log_tally *tallies = read_area(recording, copy->slot.tallies, &size, sound);
    g_array_set_size(copy->tallies, 0);
    for (size_t i = 0; i < size / sizeof *tallies; i++)
        if (tallies[i].key && tallies[i].count)
            g_array_append_val(copy->tallies, tallies[i]);
}

static bool read_areas(struct recording *recording, struct slot_copy *copy)
{
    bool sound = true;
    copy->stream_end = copy->slot.committed >> LOG_BUFFERED_BITS;
    copy->buffer_size = copy->slot.committed & ((1 << LOG_BUFFERED_BITS) - 1);
    read_held(recording, copy, &sound);
    g_free(copy->buffer);
    copy->buffer = read_area(recording, copy->slot.buffer, &copy->buffer_size, &sound);
    read_counters(recording, copy, &sound);
    read_tallies(recording, copy, &sound);
    return sound;
}

/* Until its buffer is emptied or an area moves, a thread only adds to what was copied. */
static bool same_layout(const struct log_slot *a, const struct log_slot *b)
{
    return a->committed >> LOG_BUFFERED_BITS == b->committed >> LOG_BUFFERED_BITS &&
           a->committed <= b->committed && a->buffer == b->buffer && a->held == b->held &&
           a->counters == b->counters && a->tallies == b->tallies && a->thread == b->thread;
}

static bool same_activity(const struct log_slot *a, const struct log_slot *b)
{
    return a->activity.call == b->activity.call &&
           (a->activity.call == CALL_NONE || a->activity.since_ns == b->activity.since_ns);
}

/* Tries for a copy during which nothing changed. From a very busy thread it takes one whose records
 * are whole, and calls the thread running. Returns whether the copy is sound. */
static bool read_settled(struct recording *recording, struct slot_copy *copy)
{
    uint64_t area_bytes = recording->area_bytes;
    for (unsigned attempt = 1;; attempt++) {
        recording->area_bytes = area_bytes;
        bool sound = read_areas(recording, copy);
        struct log_slot after = copy->slot;
        if (recording->is_current)
            recording_read(recording, &after, sizeof after, copy->offset);
        bool whole = same_layout(&copy->slot, &after);
        bool still = same_activity(&copy->slot, &after);
        if (whole && still && after.committed == copy->slot.committed)
            return sound;
        if ((whole && attempt >= ATTEMPTS) || attempt == ATTEMPTS * ATTEMPTS) {
            copy->slot.activity.call = CALL_NONE;
            copy->buffer_size = whole ? copy->buffer_size : 0;
            return sound;
        }
        copy->slot = after;
    }
}

static bool check_fields(struct log_slot *slot)
{
    bool sound = true;
    uint64_t *times[] = {&slot->started_ns, &slot->ended_ns, &slot->dropped_events};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        if (*times[i] >= RECORD_TIME_LIMIT) {
            *times[i] = 0;
            sound = false;
        }
    }
    struct log_activity *activity = &slot->activity;
    if (activity->call >= CALL_COUNT ||
        (activity->call && activity->since_ns >= RECORD_TIME_LIMIT)) {
        activity->call = CALL_NONE;
        sound = false;
    }
    return sound;
}

struct slot_copy *slot_copy_new(struct recording *recording, uint64_t offset)
{
    struct slot_copy *copy = g_new0(struct slot_copy, 1);
    copy->offset = offset;
    copy->pieces = g_array_new(false, false, sizeof(struct stream_piece));
    copy->held = g_array_new(false, false, sizeof(struct log_held));
    copy->counters = g_array_new(false, false, sizeof(struct slot_counter));
    copy->tallies = g_array_new(false, false, sizeof(struct log_tally));
    if (recording_read(recording, &copy->slot, sizeof copy->slot, offset) < sizeof copy->slot) {
        note_bad_slot(recording, copy);
        slot_copy_free(copy);
        return NULL;
    }
    bool areas_sound = read_settled(recording, copy);
    if (!check_fields(&copy->slot) || !areas_sound)
        note_bad_slot(recording, copy);
    return copy;
}

void slot_copy_free(struct slot_copy *copy)
{
    g_array_unref(copy->pieces);
    g_array_unref(copy->held);
    g_array_unref(copy->counters);
    g_array_unref(copy->tallies);
    g_free(copy->buffer);
    g_free(copy);
}

bool slot_copy_lives(const struct slot_copy *copy)
{
    uint32_t word = copy->slot.lifeline.word;
    return (word & FUTEX_TID_MASK) && !(word & FUTEX_OWNER_DIED);
}

struct state_visit {
    struct recording *recording;
    const struct slot_copy *copy;
    const struct record_visitor *visitor;
    struct record_last last;
    struct record record;
};

/* Each kind of state is laid out as the numbers of its record. */
static void visit_state(struct state_visit *visit, enum log_record_type type, const void *numbers,
                        size_t size)
{
    struct record *record = &visit->record;
    record->type = type;
    memcpy(record->numbers, numbers, size);
    bool moved_out = visit->last.type == type && memcmp(visit->last.numbers, numbers,
                                                        MIN(size, sizeof visit->last.numbers)) == 0;
    if (moved_out || !(visit->visitor->wanted & RECORD_BIT(type)))
        return;
    if (record_is_sound(record))
        visit->visitor->visit(visit->visitor->context, record);
    else
        note_bad_slot(visit->recording, visit->copy);
}

void slot_copy_visit_state(struct recording *recording, const struct slot_copy *copy,
                           const struct record_visitor *visitor, struct record_last last)
{
    struct state_visit visit = {recording, copy, visitor, last, {.open = true}};
    const struct log_slot *slot = &copy->slot;
    uint64_t thread = slot->thread;
    if (thread)
        visit_state(&visit, LOG_THREAD, &thread, sizeof thread);
    for (guint i = 0; i < copy->counters->len; i++)
        visit_state(&visit, LOG_COUNT, &g_array_index(copy->counters, struct slot_counter, i),
                    sizeof(struct slot_counter));
    for (guint i = 0; i < copy->tallies->len; i++)
        visit_state(&visit, LOG_TALLY, &g_array_index(copy->tallies, struct log_tally, i),
                    sizeof(struct log_tally));
    if (slot->burst.count)
        visit_state(&visit, LOG_HOLD, &slot->burst, sizeof slot->burst);
    if (slot->spin.span_ns)
        visit_state(&visit, LOG_SPIN, &slot->spin, sizeof slot->spin);
}
