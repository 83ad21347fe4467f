/* Finds a log's chunks, and ties each slot to its process and each stream piece to its slot. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "log/recording_parts.h"

enum { LARGEST_CHUNK = UINT16_MAX * LOG_PAGE };

struct found_chunk {
    uint64_t offset;
    struct log_chunk chunk;
};

/* Skips the holes of a sparse file, however large it claims to be. Shorter gaps are read, since a
 * file system may report a hole where a mapping's pages are not yet written back. */
static uint64_t next_page_to_try(struct recording *recording, uint64_t gap, uint64_t offset)
{
    enum { LONGEST_REAL_GAP = 32 << 20 };
    if (offset - gap <= LONGEST_REAL_GAP)
        return offset;
    off_t data = lseek(recording->file, (off_t)offset, SEEK_DATA);
    return data < 0 ? UINT64_MAX / 2 : MAX(offset, (uint64_t)data / LOG_PAGE * LOG_PAGE);
}

static bool is_sound_chunk(const struct log_chunk *chunk)
{
    return chunk->magic == LOG_CHUNK_MAGIC && chunk->pages > 0 &&
           chunk->kind >= LOG_CHUNK_PROCESS && chunk->kind <= LOG_CHUNK_STREAM;
}

/* A live process can fill a chunk between our looks at its first page and at its second. */
static bool was_being_made(struct recording *recording, uint64_t gap, uint64_t offset)
{
    struct log_chunk chunk;
    for (uint64_t at = offset; recording->is_current && at > gap && offset - at < LARGEST_CHUNK;) {
        at -= LOG_PAGE;
        if (recording_read(recording, &chunk, sizeof chunk, at) == sizeof chunk &&
            is_sound_chunk(&chunk))
            return true;
    }
    return false;
}

static GArray *scan(struct recording *recording)
{
    GArray *chunks = g_array_new(false, false, sizeof(struct found_chunk));
    struct found_chunk found;
    uint64_t offset = LOG_PAGE, gap = offset;
    while (recording_read(recording, &found.chunk, sizeof found.chunk, offset) ==
           sizeof found.chunk) {
        if (is_sound_chunk(&found.chunk)) {
            found.offset = offset;
            g_array_append_val(chunks, found);
            gap = offset += (uint64_t)found.chunk.pages * LOG_PAGE;
            continue;
        }
        if (found.chunk.magic && !recording->damage && !was_being_made(recording, gap, offset))
            recording_note_damage(recording, "the page at byte %" PRIu64 " is no chunk", offset);
        offset = next_page_to_try(recording, gap, offset + LOG_PAGE);
    }
    return chunks;
}

static GArray *chunks_of_kind(const GArray *chunks, enum log_chunk_kind kind)
{
    GArray *chosen = g_array_new(false, false, sizeof(struct found_chunk));
    for (guint i = 0; i < chunks->len; i++)
        if (g_array_index(chunks, struct found_chunk, i).chunk.kind == kind)
            g_array_append_val(chosen, g_array_index(chunks, struct found_chunk, i));
    return chosen;
}

/* Tables are keyed by a chunk's page, which spreads better than its offset. */
static void *page_key(uint64_t offset)
{
    return GSIZE_TO_POINTER(offset % LOG_PAGE ? 0 : offset / LOG_PAGE);
}

static GHashTable *copy_slots(struct recording *recording, const GArray *chunks)
{
    g_autoptr(GArray) found = chunks_of_kind(chunks, LOG_CHUNK_SLOT);
    GHashTable *slots = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)slot_copy_free);
    recording->area_bytes = 0;
    for (guint i = 0; i < found->len; i++) {
        uint64_t offset = g_array_index(found, struct found_chunk, i).offset;
        struct slot_copy *copy = slot_copy_new(recording, offset);
        if (copy)
            g_hash_table_insert(slots, page_key(offset), copy);
    }
    return slots;
}

static int compare_pieces(const void *first, const void *second)
{
    const struct stream_piece *a = first, *b = second;
    return (a->position > b->position) - (a->position < b->position);
}

static void attach_pieces(GHashTable *slots, const GArray *chunks)
{
    g_autoptr(GArray) streams = chunks_of_kind(chunks, LOG_CHUNK_STREAM);
    for (guint i = 0; i < streams->len; i++) {
        const struct found_chunk *found = &g_array_index(streams, struct found_chunk, i);
        struct slot_copy *slot = g_hash_table_lookup(slots, page_key(found->chunk.slot));
        struct stream_piece piece = {found->chunk.position, found->offset + sizeof found->chunk,
                                     found->chunk.pages * LOG_PAGE - sizeof found->chunk};
        if (slot && piece.position < slot->stream_end)
            g_array_append_val(slot->pieces, piece);
    }
}

static void process_copy_free(struct process_copy *copy)
{
    g_ptr_array_unref(copy->slots);
    g_ptr_array_unref(copy->later_slots);
    g_free(copy);
}

static struct process_copy *process_copy_new(struct recording *recording, uint64_t offset)
{
    struct log_process process;
    if (recording_read(recording, &process, sizeof process, offset) < sizeof process ||
        process.state > LOG_PROCESS_EXECED || process.started_ns >= RECORD_TIME_LIMIT ||
        process.ended_ns >= RECORD_TIME_LIMIT || process.dropped_events >= RECORD_TIME_LIMIT) {
        recording_note_damage(recording, "the process at byte %" PRIu64 " is unreadable", offset);
        return NULL;
    }
    process.command[sizeof process.command - 1] = '\0';
    process.executable[sizeof process.executable - 1] = '\0';
    struct process_copy *copy = g_new(struct process_copy, 1);
    copy->process = process;
    copy->slots = g_ptr_array_new_with_free_func((GDestroyNotify)slot_copy_free);
    copy->later_slots = g_ptr_array_new_with_free_func((GDestroyNotify)slot_copy_free);
    return copy;
}

/* After the slots: a process that exits meanwhile must not look as if it was killed. */
static GHashTable *copy_processes(struct recording *recording, const GArray *chunks)
{
    g_autoptr(GArray) found = chunks_of_kind(chunks, LOG_CHUNK_PROCESS);
    GHashTable *by_page = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < found->len; i++) {
        uint64_t offset = g_array_index(found, struct found_chunk, i).offset;
        struct process_copy *copy = process_copy_new(recording, offset);
        if (copy) {
            g_ptr_array_add(recording->processes, copy);
            g_hash_table_insert(by_page, page_key(offset), copy);
        }
    }
    return by_page;
}

/* Moves the slots out of their table, in the order of the file. Returns how many had no process. */
static guint attach_slots(GHashTable *processes, GHashTable *slots, const GArray *chunks,
                          bool later)
{
    g_autoptr(GArray) found = chunks_of_kind(chunks, LOG_CHUNK_SLOT);
    for (guint i = 0; i < found->len; i++) {
        const struct found_chunk *chunk = &g_array_index(found, struct found_chunk, i);
        struct slot_copy *slot = g_hash_table_lookup(slots, page_key(chunk->offset));
        struct process_copy *process =
            g_hash_table_lookup(processes, page_key(chunk->chunk.process));
        if (slot && process) {
            g_hash_table_steal(slots, page_key(chunk->offset));
            g_array_sort(slot->pieces, compare_pieces);
            g_ptr_array_add(later ? process->later_slots : process->slots, slot);
        }
    }
    return g_hash_table_size(slots);
}

static void start_after(void *key, void *later, void *earlier_slots)
{
    const struct slot_copy *earlier = g_hash_table_lookup(earlier_slots, key);
    if (earlier)
        ((struct slot_copy *)later)->stream_start = earlier->stream_end;
}

static gboolean has_lifeline(void *key G_GNUC_UNUSED, void *slot, void *unused G_GNUC_UNUSED)
{
    return slot_copy_lives(slot);
}

static void read_clock(struct recording *recording)
{
    uint64_t now_ns = recording->is_current ? log_clock_now_ns(&recording->header.clock) : 0;
    recording->now_ns = now_ns < RECORD_TIME_LIMIT ? now_ns : 0;
}

/* A stream whose slot is gone is the only trace of a slot that was wiped out. */
static void check_owners(struct recording *recording, GHashTable *slots, const GArray *chunks)
{
    for (guint i = 0; i < chunks->len; i++) {
        const struct found_chunk *found = &g_array_index(chunks, struct found_chunk, i);
        if (found->chunk.kind == LOG_CHUNK_STREAM &&
            !g_hash_table_contains(slots, page_key(found->chunk.slot)))
            recording_note_damage(recording, "the stream at byte %" PRIu64 " has lost its slot",
                                  found->offset);
    }
}

void chunks_read(struct recording *recording)
{
    recording->processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_copy_free);
    g_autoptr(GArray) chunks = scan(recording);
    read_clock(recording);
    g_autoptr(GHashTable) slots = copy_slots(recording, chunks);
    bool live = recording->is_current && g_hash_table_find(slots, has_lifeline, NULL);

    /* Each scan finds the chunks that were made while the copies before it were. */
    g_autoptr(GArray) later_chunks = live ? scan(recording) : g_array_new(false, false, 1);
    g_autoptr(GHashTable) later_slots = copy_slots(recording, later_chunks);
    g_autoptr(GArray) last_chunks = recording->is_current ? scan(recording) : g_array_ref(chunks);
    g_hash_table_foreach(later_slots, start_after, slots);
    attach_pieces(slots, last_chunks);
    attach_pieces(later_slots, last_chunks);
    if (!live)
        check_owners(recording, slots, chunks);

    g_autoptr(GHashTable) processes = copy_processes(recording, chunks);
    attach_slots(processes, later_slots, later_chunks, true);
    if (attach_slots(processes, slots, chunks, false) > 0 && !live)
        recording_note_damage(recording, "a slot has lost its process");
}
