#include "log/draft.h"

#include <zstd.h>

struct draft *draft_new(void)
{
    struct draft *draft = kept(g_new0(struct draft, 1));
    draft->header = (struct log_header){.magic = LOG_MAGIC, .version = LOG_VERSION};
    draft->processes = g_ptr_array_new();
    return draft;
}

struct draft_process *draft_process(struct draft *draft, uint32_t pid)
{
    struct draft_process *process = g_new0(struct draft_process, 1);
    process->fields = (struct log_process){.pid = pid,
                                           .state = LOG_PROCESS_EXITED,
                                           .ended_ns = 1000 * MS,
                                           .min_block_ns = 100 * US,
                                           .command = "app"};
    process->slots = g_ptr_array_new();
    g_ptr_array_add(draft->processes, process);

    struct draft_slot *slot = draft_slot(process, 1, "main");
    PUT_WITH_TEXT(slot, LOG_MODULE, "/absent/app", 6, 1, 0x10000, 0x10000, 0x8000, 1, 1, 0);
    for (uint64_t id = 1; id <= STACKS; id++)
        PUT(slot, LOG_STACK, id, 1, 1, 0x100 * id);
    PUT(slot, LOG_ORIGIN, GLOBAL_ORIGIN, LOG_MUTEX, LOG_ORIGIN_GLOBAL, 0, 1, 0x4000, 0);
    PUT(slot, LOG_ORIGIN, HEAP_ORIGIN, LOG_MUTEX, LOG_ORIGIN_INITIALISED, 1, 0, 0, 0);
    return process;
}

struct draft_slot *draft_main(const struct draft_process *process)
{
    return process->slots->pdata[0];
}

struct draft_slot *draft_slot(struct draft_process *process, uint32_t thread, const char *name)
{
    struct draft_slot *slot = g_new0(struct draft_slot, 1);
    slot->fields.thread = thread;
    slot->fields.tid = process->fields.pid + thread - 1;
    slot->fields.handle = 0x7000 + thread;
    g_strlcpy(slot->fields.name, name, sizeof slot->fields.name);
    slot->stream = g_byte_array_new();
    slot->buffer = g_byte_array_new();
    g_ptr_array_add(process->slots, slot);
    return slot;
}

static void put_number(GByteArray *bytes, uint64_t number)
{
    do {
        uint8_t byte = (number & 0x7f) | (number > 0x7f ? 0x80 : 0);
        g_byte_array_append(bytes, &byte, 1);
    } while (number >>= 7);
}

static bool has_time(unsigned type)
{
    return type == LOG_THREAD_CREATE || (type >= LOG_WAIT && type <= LOG_CHILD_END);
}

void draft_put(struct draft_slot *slot, unsigned type, const char *text, size_t text_at,
               const uint64_t *numbers, size_t count)
{
    GByteArray *buffer = slot->buffer;
    if (buffer->len == 0 && type != LOG_THREAD)
        PUT(slot, LOG_THREAD, slot->fields.thread);
    guint start = buffer->len;
    g_byte_array_append(buffer, (uint8_t[]){type, 0, 0}, 3);
    for (size_t i = 0; i <= count; i++) {
        if (text && i == text_at) {
            put_number(buffer, strlen(text));
            g_byte_array_append(buffer, (const uint8_t *)text, strlen(text));
        }
        if (i == 0 && has_time(type)) {
            int64_t step = (int64_t)(numbers[0] - slot->previous_ns);
            put_number(buffer, (uint64_t)step << 1 ^ (uint64_t)(step >> 63));
            slot->previous_ns = numbers[0];
        } else if (i < count) {
            put_number(buffer, numbers[i]);
        }
    }
    guint size = buffer->len - start - 3;
    buffer->data[start + 1] = size & 0xff;
    buffer->data[start + 2] = size >> 8;
}

void draft_flush(struct draft_slot *slot, bool compress)
{
    GByteArray *buffer = slot->buffer;
    if (compress) {
        uint8_t frame[2 * LOG_MAX_BUFFER];
        ZSTD_CCtx *context = ZSTD_createCCtx();
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        size_t size = ZSTD_compress2(context, frame, sizeof frame, buffer->data, buffer->len);
        cr_assert(!ZSTD_isError(size));
        g_byte_array_append(slot->stream, frame, size);
        ZSTD_freeCCtx(context);
    } else {
        uint32_t header[] = {ZSTD_MAGIC_SKIPPABLE_START, buffer->len};
        g_byte_array_append(slot->stream, (uint8_t *)header, sizeof header);
        g_byte_array_append(slot->stream, buffer->data, buffer->len);
    }
    g_byte_array_set_size(buffer, 0);
    slot->previous_ns = 0;
}

uint64_t draft_counter(uint64_t value)
{
    enum { UNUSED_GRANT = 5 };
    return (value + UNUSED_GRANT) << LOG_GRANTED_SHIFT | UNUSED_GRANT;
}

uint64_t draft_tally_key(enum log_tally_kind kind, uint64_t subject, uint64_t stack,
                         uint64_t bucket)
{
    return (uint64_t)kind << 56 | subject << 40 | stack << 16 | bucket;
}

static void pad(GByteArray *file, size_t multiple)
{
    static const uint8_t zeros[LOG_PAGE];
    g_byte_array_append(file, zeros, (multiple - file->len % multiple) % multiple);
}

static log_area add_area(GByteArray *file, const void *bytes, size_t size)
{
    pad(file, 8);
    log_area area = (uint64_t)file->len / 8 << LOG_AREA_SIZE_BITS | size;
    g_byte_array_append(file, bytes, size);
    return area;
}

/* In one-page chunks with a gap after each, so that frames straddle chunks. */
static void add_stream(GByteArray *file, struct draft_slot *slot, uint64_t process)
{
    enum { ROOM = LOG_PAGE - sizeof(struct log_chunk) };
    slot->stream_offset = file->len + sizeof(struct log_chunk);
    for (size_t at = 0; at < slot->stream->len; at += ROOM) {
        struct log_chunk chunk = {LOG_CHUNK_MAGIC, LOG_CHUNK_STREAM, 1, process, slot->offset, at};
        g_byte_array_append(file, (uint8_t *)&chunk, sizeof chunk);
        g_byte_array_append(file, slot->stream->data + at, MIN(ROOM, slot->stream->len - at));
        pad(file, LOG_PAGE);
        g_byte_array_append(file, (uint8_t[LOG_PAGE]){0}, at == 0 ? LOG_PAGE : 0);
    }
}

static void add_slot(GByteArray *file, struct draft_slot *slot, uint64_t process)
{
    struct log_slot fields = slot->fields;
    slot->offset = file->len;
    g_byte_array_append(file, (uint8_t *)&fields, sizeof fields);
    fields.held = add_area(file, slot->held, sizeof slot->held);
    fields.counters = add_area(file, slot->counters, sizeof slot->counters);
    fields.tallies = add_area(file, slot->tallies, sizeof slot->tallies);
    fields.buffer = add_area(file, slot->buffer->data, slot->buffer->len);
    fields.committed = (uint64_t)slot->stream->len << LOG_BUFFERED_BITS | slot->buffer->len;
    pad(file, LOG_PAGE);
    fields.chunk = (struct log_chunk){
        LOG_CHUNK_MAGIC, LOG_CHUNK_SLOT, (file->len - slot->offset) / LOG_PAGE, process, 0, 0};
    memcpy(file->data + slot->offset, &fields, sizeof fields);
    add_stream(file, slot, process);
}

GByteArray *draft_bytes(struct draft *draft)
{
    GByteArray *file = kept(g_byte_array_new());
    g_byte_array_append(file, (uint8_t[LOG_PAGE]){0}, LOG_PAGE);
    EACH_POINTER (struct draft_process, process, draft->processes) {
        uint64_t offset = file->len;
        process->fields.chunk =
            (struct log_chunk){LOG_CHUNK_MAGIC, LOG_CHUNK_PROCESS, 1, offset, 0, 0};
        g_byte_array_append(file, (uint8_t *)&process->fields, sizeof process->fields);
        pad(file, LOG_PAGE);
        EACH_POINTER (struct draft_slot, slot, process->slots)
            add_slot(file, slot, offset);
    }
    draft->header.claimed = draft->header.size = file->len;
    memcpy(file->data, &draft->header, sizeof draft->header);
    return file;
}

const char *draft_save_bytes(const void *bytes, size_t size, const char *name)
{
    const char *path = scratch_write(text_format("%s/" LOG_FILE_NAME, name), "");
    cr_assert(g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return scratch_path(name);
}

const char *draft_save(struct draft *draft, const char *name)
{
    GByteArray *file = draft_bytes(draft);
    return draft_save_bytes(file->data, file->len, name);
}

struct profile *draft_load(const char *const *paths, const struct load_options *options)
{
    GError *error = NULL;
    struct profile *profile = load_runs(paths, options, &error);
    cr_assert(profile, "%s", error ? error->message : "");
    return kept(profile);
}

const char *draft_load_error(const char *const *paths, const struct load_options *options)
{
    GError *error = NULL;
    cr_assert_null(load_runs(paths, options, &error));
    return ((GError *)kept(error))->message;
}

struct lock *lock_named(const struct profile *profile, const char *name)
{
    g_autoptr(GString) names = g_string_new(NULL);
    EACH_POINTER (struct lock, lock, profile->locks) {
        if (strcmp(lock->name, name) == 0)
            return lock;
        g_string_append_printf(names, "\n  %s", lock->name);
    }
    cr_assert_fail("no lock %s among:%s", name, names->str);
    return NULL;
}

const char *warnings_of(const struct profile *profile)
{
    const char *all = "";
    EACH_POINTER (const char, warning, profile->warnings)
        all = text_format("%s%s\n", all, warning);
    return all;
}
