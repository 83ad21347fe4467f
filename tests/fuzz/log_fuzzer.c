/* Loads, analyses and prints whatever libFuzzer makes up. `make fuzz` runs it.
 *
 * An input that starts with the log's magic is a log. One that starts with an odd byte is a list of
 * changes to a real recording. Any other is packed into a sound log as the state and records of a
 * few threads, which gets past the reader's checks and into the analysis. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/analysis.h"
#include "load/load.h"
#include "output/exports.h"
#include "output/html.h"
#include "output/json.h"
#include "output/text.h"
#include "profile/function_name.h"
#include "symbols/symbols.h"

enum { PROCESSES = 2, SLOTS = 4, STATE_BYTES = 24, RECORD_BYTES = 24, HELD = 2 };

struct slot_page {
    struct log_slot slot;
    struct log_held held[HELD];
    uint8_t buffer[LOG_PAGE - sizeof(struct log_slot) - HELD * sizeof(struct log_held)];
};

struct packed_log {
    _Alignas(LOG_PAGE) struct log_header header;
    struct {
        _Alignas(LOG_PAGE) struct log_process process;
    } processes[PROCESSES];
    struct slot_page slots[SLOTS];
};

/* The linker sends calls here, so that no path in an input is ever opened. */
struct symbols_module *__real_symbols_module(struct symbols *, const struct symbols_identity *);
struct symbols_module *__wrap_symbols_module(struct symbols *symbols,
                                             const struct symbols_identity *identity G_GNUC_UNUSED)
{
    return __real_symbols_module(symbols, &(struct symbols_identity){.path = "/dev/null/app"});
}

unsigned __wrap_symbols_file_facts(const char *path)
{
    return (unsigned char)*path;
}

static log_area area_of(const struct packed_log *log, const void *start, size_t size)
{
    return (uint64_t)((const char *)start - (const char *)log) / 8 << LOG_AREA_SIZE_BITS | size;
}

/* Mostly tiny numbers, so that ids and locks match; now and then the start of a long one. */
static uint8_t tame(uint8_t byte)
{
    return byte < 0xa0 ? byte % 4 : byte < 0xf8 ? (byte - 0xa0) * 3 / 2 % 128 : byte;
}

static void pack_state(struct slot_page *page, const uint8_t state[STATE_BYTES])
{
    struct log_slot *slot = &page->slot;
    slot->ended_ns = state[0];
    slot->activity = (struct log_activity){state[1] % CALL_COUNT,
                                           state[2],
                                           state[3],
                                           state[4],
                                           state[5],
                                           state[6],
                                           state[7],
                                           0,
                                           state[8],
                                           0};
    slot->slept_on[0] = (struct log_recent){state[5], state[9], state[3], slot->activity.call};
    slot->woke[0] = (struct log_recent){state[10], state[11], state[12], CALL_SEM_POST};
    for (size_t i = 0; i < HELD; i++) {
        const uint8_t *at = state + 14 + 5 * i;
        page->held[i] = (struct log_held){at[0], at[1], at[2], at[3], .since_ns = at[4]};
    }
}

static void pack_slot(struct packed_log *log, uint32_t index, const uint8_t *data, size_t size)
{
    struct slot_page *page = &log->slots[index];
    struct log_slot *slot = &page->slot;
    uint64_t process = LOG_PAGE * (1 + (index == SLOTS - 1));
    slot->chunk = (struct log_chunk){LOG_CHUNK_MAGIC, LOG_CHUNK_SLOT, 1, process, 0, 0};
    slot->thread = slot->tid = slot->handle = index + 1;
    slot->held = area_of(log, page->held, sizeof page->held);
    slot->buffer = area_of(log, page->buffer, sizeof page->buffer);
    uint8_t state[STATE_BYTES] = {0};
    for (size_t i = 0; i < MIN(size, STATE_BYTES); i++)
        state[i] = tame(data[i]);
    pack_state(page, state);
    uint8_t *end = mempcpy(page->buffer, (uint8_t[]){LOG_THREAD, 1, 0, slot->thread}, 4);
    for (uint8_t id = 1; slot->thread == 1 && id < 4; id++) {
        end = mempcpy(end, (uint8_t[]){LOG_STACK, 6, 0, id, 2, 1, id, 1, 9}, 9);
        end = mempcpy(end, (uint8_t[]){LOG_ORIGIN, 7, 0, id, id - 1, 0, id, 0, 0, 0}, 10);
        end = mempcpy(end, (uint8_t[]){LOG_MODULE, 8, 0, id, 0, 0, 0, 0, 0, 0, 0}, 11);
    }
    for (size_t at = STATE_BYTES; at + RECORD_BYTES <= size; at += RECORD_BYTES) {
        if (end + 2 + RECORD_BYTES > page->buffer + sizeof page->buffer)
            break;
        end = mempcpy(end, (uint8_t[]){1 + data[at] % 28, RECORD_BYTES - 1, 0}, 3);
        for (size_t i = 1; i < RECORD_BYTES; i++) /* the first may be a step in time: go forward */
            *end++ = i == 1 && data[at + i] < 0xfe ? tame(data[at + i]) & 0x7e : tame(data[at + i]);
    }
    slot->committed = end - page->buffer;
}

static const struct packed_log *pack(const uint8_t *data, size_t size)
{
    static struct packed_log log;
    memset(&log, 0, sizeof log);
    log.header.magic = LOG_MAGIC;
    log.header.version = LOG_VERSION;
    log.header.killed_ns = UINT64_C(1) << size % 40;
    for (uint32_t i = 0; i < PROCESSES; i++)
        log.processes[i].process = (struct log_process){
            {LOG_CHUNK_MAGIC, LOG_CHUNK_PROCESS, 1, 0, 0, 0},
            .pid = i + 1,
            .parent_pid = i,
            .flags = size % 2 ? LOG_PROCESS_JAVA | LOG_PROCESS_MONITORS_PIN : 0};
    for (uint32_t i = 0; i < SLOTS; i++)
        pack_slot(&log, i, data + i * (size / SLOTS), size / SLOTS);
    return &log;
}

static void report(const char *path, struct filters filters)
{
    static FILE *sink;
    sink = sink ? sink : fopen("/dev/null", "w");
    g_autoptr(Profile) profile = load_runs((const char *const[]){path, NULL},
                                           &(struct load_options){.filters = filters}, NULL);
    if (!profile)
        return;
    profile->delay_events = g_array_new(false, false, sizeof(struct delay_event));
    analysis_run(profile);
    text_print_summary(&(struct terminal){sink, false}, profile, 10);
    report_json_write(sink, profile, UINT64_MAX);
    html_write_report(sink, profile, (struct page_sources){0});
    trace_write(sink, profile, (struct export_options){VIEW_COUNT, true});
    for (enum view view = 0; view < VIEW_COUNT; view++)
        folded_write(sink, profile, (struct export_options){view, true});
}

static void write_at(int file, const void *bytes, size_t size, off_t offset)
{
    if (pwrite(file, bytes, size, offset) != (ssize_t)size)
        abort();
}

/* Most of a log is zeros, so changes go only to the words that are not. */
static void write_changed_recording(int file, const uint8_t *changes, size_t size)
{
    static char *recording;
    static size_t recording_size;
    static GArray *words;
    if (!recording) {
        if (!g_file_get_contents(getenv("FUZZ_RECORDING"), &recording, &recording_size, NULL))
            abort();
        words = g_array_new(false, false, sizeof(off_t));
        for (off_t at = 0; at + 8 <= (off_t)recording_size; at += 8)
            if (memcmp(recording + at, (char[8]){0}, 8) != 0)
                g_array_append_val(words, at);
    }
    write_at(file, recording, recording_size, 0);
    for (const uint8_t *at = changes; at + 3 <= changes + MIN(size, 60); at += 3) {
        guint place = at[0] << 8 | at[1];
        write_at(file, at + 2, 1, g_array_index(words, off_t, place / 8 % words->len) + place % 8);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint64_t magic = LOG_MAGIC;
    int file = memfd_create("log", 0);
    if (size >= sizeof magic && memcmp(data, &magic, sizeof magic) == 0)
        write_at(file, data, size, 0);
    else if (size > 0 && data[0] % 2)
        write_changed_recording(file, data + 1, size - 1);
    else
        write_at(file, pack(data, size), sizeof(struct packed_log), 0);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    report(path, size % 3 ? (struct filters){0} : (struct filters){.from_ns = 20, .to_ns = 90});
    close(file);

    g_autofree char *function = g_strndup((const char *)data, MIN(size, 200));
    g_autofree char *name = function ? function_name_shorten(function) : NULL;
    if (name)
        function_name_is_wrapper(name);
    return 0;
}
