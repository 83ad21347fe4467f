/* One run's log, opened for reading. Nothing in it is trusted: what is unsound is left out, and
 * `damage` says so. The file is read, not mapped, since it can shrink or be far larger than memory.
 * Every slot is copied at once, so that a live run is seen as it was at one moment. */
#pragma once

#include <glib.h>

#include "log/record.h"

#define RECORDING_ERROR g_quark_from_static_string("lockprof-recording")

/* Part of a slot's stream. */
struct stream_piece {
    uint64_t position; /* in the stream */
    uint64_t offset;   /* in the file */
    uint64_t size;
};

struct slot_copy {
    uint64_t offset;
    struct log_slot slot;  /* `activity` is sound; the other fields are as the file has them */
    uint64_t stream_start; /* the part of the stream to read */
    uint64_t stream_end;
    GArray *pieces; /* struct stream_piece, by position */
    uint8_t *buffer;
    size_t buffer_size;
    GArray *held;     /* struct log_held: the sound ones in use */
    GArray *counters; /* struct slot_counter */
    GArray *tallies;  /* struct log_tally: those in use */
};

struct slot_counter {
    uint64_t index;
    uint64_t value;
};

struct process_copy {
    struct log_process process; /* its strings end, and its times and state are in range */
    GPtrArray *slots;           /* struct slot_copy */
    /* A live slot can use a definition that another wrote just after it was copied. These later
     * copies go on from where `slots` end, and are good for definitions only. */
    GPtrArray *later_slots;
};

struct recording {
    char *path;
    struct log_header header;
    uint64_t file_size;
    bool is_copy;         /* not the file that the processes mapped */
    bool is_current;      /* no copy, and made on this boot: its processes may be alive */
    uint64_t now_ns;      /* if it is current: the run's time just before the slots were copied */
    uint64_t modified_ns; /* if it is current: the run's time of the file's last change, or 0 */
    GPtrArray *processes; /* struct process_copy */
    char *damage;         /* the first that was found, or NULL */
    uint64_t bytes_read;  /* of streams and slots; grows as records are visited */
    bool over_limit;      /* once set, by the caller too, no more records are visited */

    /* The rest is this folder's own. */
    int file;
    uint64_t area_bytes;
    uint64_t expanded_bytes;
    struct stream_reader *reader;
};

typedef struct recording Recording;
struct recording *recording_open(const char *path, GError **error);
void recording_free(struct recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/* When the run began, since the epoch. Reads only the header. False if it is no readable log. */
bool recording_peek_start(const char *path, uint64_t *realtime_ns);

/* Visits a slot's records. Its counters, tallies, burst and spin follow as records too, after a
 * LOG_THREAD for its present thread. */
void recording_visit(struct recording *recording, const struct slot_copy *slot,
                     const struct record_visitor *visitor);

/* Whether the slot's lifeline was whole when it was copied. */
bool slot_copy_lives(const struct slot_copy *copy);

/* Keeps the first complaint. It continues the sentence "PATH is damaged: ". */
void recording_note_damage(struct recording *recording, const char *format, ...)
    G_GNUC_PRINTF(2, 3);
