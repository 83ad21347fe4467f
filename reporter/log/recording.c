#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log/recording_parts.h"

size_t recording_read(struct recording *recording, void *to, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got =
            pread(recording->file, (char *)to + done, size - done, (off_t)(offset + done));
        if (got > 0)
            done += got;
        else if (got == 0 || errno != EINTR)
            break;
    }
    return done;
}

void recording_note_damage(struct recording *recording, const char *format, ...)
{
    if (recording->damage)
        return;
    va_list arguments;
    va_start(arguments, format);
    recording->damage = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

G_GNUC_PRINTF(3, 4)
static bool refuse(const struct recording *recording, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, RECORDING_ERROR, 0, "%s: %s", recording->path, cause);
    return false;
}

static bool check_header(const struct recording *recording, size_t size, GError **error)
{
    const struct log_header *header = &recording->header;
    if (size == 0)
        return refuse(recording, error, "the file is empty; record the run again");
    if (header->magic != LOG_MAGIC)
        return refuse(recording, error, "not a lockprof log; give a run's folder or its %s",
                      LOG_FILE_NAME);
    if (size < sizeof *header)
        return refuse(recording, error, "cut off inside its header; copy the run again");
    if (header->version > LOG_VERSION)
        return refuse(recording, error,
                      "format %" PRIu32
                      " is newer than this lockprof-report reads (%d); upgrade it",
                      header->version, LOG_VERSION);
    if (header->version == 0)
        return refuse(recording, error, "its header is damaged; copy or record the run again");
    return true;
}

static bool open_header(struct recording *recording, struct stat *status, GError **error)
{
    /* Without O_NONBLOCK, a named pipe would hang the open. */
    recording->file = open(recording->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (recording->file < 0 && errno == EACCES)
        return refuse(recording, error,
                      "permission denied; a log is readable only by the user who recorded it");
    if (recording->file < 0)
        return refuse(recording, error, "%s", g_strerror(errno));
    /* The header first: a live file may grow, and must not seem shorter than the header says. */
    size_t size = recording_read(recording, &recording->header, sizeof recording->header, 0);
    if (fstat(recording->file, status) != 0 || !S_ISREG(status->st_mode))
        return refuse(recording, error, "not a regular file, so not a lockprof log");
    recording->file_size = status->st_size;
    return check_header(recording, size, error);
}

static bool is_this_boot(const struct log_header *header)
{
    enum { BOOT_ID_LENGTH = 36 };
    g_autofree char *boot_id = NULL;
    return g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot_id, NULL, NULL) &&
           strncmp(boot_id, header->boot_id, BOOT_ID_LENGTH) == 0;
}

static void find_identity(struct recording *recording, const struct stat *status)
{
    const struct log_header *header = &recording->header;
    recording->is_copy = header->device != status->st_dev || header->inode != status->st_ino;
    recording->is_current = !recording->is_copy && is_this_boot(header);
    uint64_t modified_ns = log_timespec_ns(status->st_mtim) - header->clock.start_realtime_ns;
    if (recording->is_current && modified_ns < RECORD_TIME_LIMIT)
        recording->modified_ns = modified_ns;
}

static struct recording *recording_new(const char *path)
{
    struct recording *recording = g_new0(struct recording, 1);
    recording->path = g_strdup(path);
    recording->file = -1;
    return recording;
}

static bool read_layout(struct recording *recording, GError **error)
{
    struct stat status = {0};
    if (!open_header(recording, &status, error))
        return false;
    find_identity(recording, &status);
    if (recording->file_size < recording->header.size)
        recording_note_damage(recording, "it is cut off at %" PRIu64 " of %" PRIu64 " bytes",
                              recording->file_size, recording->header.size);
    if (recording->header.killed_ns >= RECORD_TIME_LIMIT) {
        recording_note_damage(recording, "its header has an impossible time");
        recording->header.killed_ns = 0;
    }
    chunks_read(recording);
    if (recording->processes->len > 0)
        return true;
    if (recording->damage)
        refuse(recording, error, "no process can be read: %s; copy or record the run again",
               recording->damage);
    else
        refuse(recording, error, "no process was recorded; was the disk full?");
    return false;
}

struct recording *recording_open(const char *path, GError **error)
{
    struct recording *recording = recording_new(path);
    if (read_layout(recording, error))
        return recording;
    recording_free(recording);
    return NULL;
}

void recording_free(struct recording *recording)
{
    if (!recording)
        return;
    if (recording->file >= 0)
        close(recording->file);
    g_clear_pointer(&recording->processes, g_ptr_array_unref);
    g_clear_pointer(&recording->reader, stream_reader_free);
    g_free(recording->damage);
    g_free(recording->path);
    g_free(recording);
}

bool recording_peek_start(const char *path, uint64_t *realtime_ns)
{
    struct recording *recording = recording_new(path);
    struct stat status;
    bool readable = open_header(recording, &status, NULL);
    *realtime_ns = recording->header.clock.start_realtime_ns;
    recording_free(recording);
    return readable;
}

void recording_visit(struct recording *recording, const struct slot_copy *slot,
                     const struct record_visitor *visitor)
{
    struct record_last last = {0};
    stream_visit(recording, slot, visitor, &last);
    if (recording->over_limit)
        return;
    recording->bytes_read += sizeof slot->slot + slot->buffer_size;
    if (!record_decode_buffer(slot->buffer, slot->buffer_size, visitor, &last))
        recording_note_damage(recording, "the slot at byte %" PRIu64 " has a bad record",
                              slot->offset);
    slot_copy_visit_state(recording, slot, visitor, last);
}
