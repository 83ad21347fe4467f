#include "record/file_lock.h"

#include <sys/stat.h>
#include <unistd.h>

#include "host/memory.h"
#include "host/sys.h"
#include "record/descriptor.h"
#include "record/origin.h"
#include "record/process.h"
#include "record/release.h"

enum { MAX_FILE_LOCKS = 1024 };
enum { FREE, CHANGING, TAKEN };

static WIPED_TABLE struct taken {
    uint32_t state;
    struct file_range range;
} taken[MAX_FILE_LOCKS];
static WIPED uint32_t taken_end;

static uint64_t key_of(struct file_range range)
{
    return hash_add(hash_add(range.file, range.start), range.end) >> 16 | 1;
}

static void set_extent(struct file_range *range, int64_t start, int64_t length)
{
    range->start = length < 0 ? start + length : start;
    range->end = length > 0 ? (uint64_t)start + length : length < 0 ? (uint64_t)start : UINT64_MAX;
}

struct file_range file_lock_range(int fd, enum file_lock_scheme scheme, const struct flock *request)
{
    struct file_range range = {.end = UINT64_MAX, .fd = fd, .scheme = scheme};
    struct stat status = {0};
    if (SYS(SYS_fstat, fd, &status) < 0)
        return range;
    if (scheme != FILE_LOCK_WHOLE) {
        if (!memory_is_readable(request, sizeof *request, false))
            return range;
        uint64_t base = request->l_whence == SEEK_CUR   ? SYS(SYS_lseek, fd, 0, SEEK_CUR)
                        : request->l_whence == SEEK_END ? status.st_size
                                                        : 0;
        set_extent(&range, base + request->l_start, request->l_len);
    }
    /* flock's locks and fcntl's do not exclude each other. */
    uint64_t family = hash_add(0, scheme == FILE_LOCK_WHOLE);
    range.file = hash_add(hash_add(family, status.st_dev), status.st_ino) | 1;
    return range;
}

static void end_hold(struct thread *thread, struct taken *entry, struct caller caller)
{
    struct lock lock = {.key = key_of(entry->range)};
    if (!REPLACE(entry->state, TAKEN, FREE))
        return;
    struct release release;
    release_begin_known(&release, thread, lock, RELEASE_BY_ANYONE, caller);
    if (release.thread)
        release_record(&release, caller);
}

static bool same_owner_overlaps(struct file_range held, struct file_range range)
{
    return held.file == range.file && held.scheme == range.scheme &&
           (range.scheme == FILE_LOCK_OF_PROCESS || held.fd == range.fd) &&
           held.start < range.end && range.start < held.end;
}

void file_lock_release(struct file_range range, struct caller caller)
{
    struct thread *thread = range.file && LOAD(taken_end) ? thread_enter() : NULL;
    if (!thread)
        return;
    for (struct taken *entry = taken; entry < taken + LOAD(taken_end); entry++) {
        if (OBSERVE(entry->state) == TAKEN && same_owner_overlaps(entry->range, range))
            end_hold(thread, entry, caller);
    }
    thread_leave(thread);
}

void file_lock_close(unsigned first, unsigned last, struct caller caller)
{
    for (struct taken *entry = taken; entry < taken + LOAD(taken_end); entry++) {
        if (OBSERVE(entry->state) == TAKEN && (unsigned)entry->range.fd - first <= last - first &&
            process_is_own())
            file_lock_release(entry->range, caller);
    }
}

void file_lock_begin(struct acquire *acquire, struct file_range range, enum call call,
                     unsigned flags, struct caller caller)
{
    struct thread *thread =
        range.file && runtime_role(caller) != RUNTIME_OWN ? thread_enter() : NULL;
    acquire->thread = NULL;
    if (!thread)
        return;
    uint32_t path = descriptor_look_up(thread, range.fd, true).peer;
    struct lock lock = {key_of(range), 0, origin_of_file(thread, path, caller)};
    acquire_begin_known(acquire, thread, lock, call, flags, caller);
    /* Taking it again replaces the hold. */
    if (acquire->thread && acquire->is_reentry && thread_reenter(thread)) {
        acquire->stack = thread_stack(thread, caller);
        thread_leave(thread);
    }
    acquire->is_reentry = false;
}

/* The range of a lock that is in the way; its `file` is 0 if there is none. */
static struct file_range conflict_with(struct file_range range, bool to_read)
{
    struct flock probe = {.l_type = to_read ? F_RDLCK : F_WRLCK,
                          .l_start = range.start,
                          .l_len = range.end == UINT64_MAX ? 0 : range.end - range.start};
    int command = range.scheme == FILE_LOCK_OF_PROCESS ? F_GETLK : F_OFD_GETLK;
    if (SYS(SYS_fcntl, range.fd, command, &probe) < 0 || probe.l_type == F_UNLCK)
        return (struct file_range){0};
    set_extent(&range, probe.l_start, probe.l_len);
    return range;
}

void file_lock_wait(struct acquire *acquire, struct file_range range)
{
    if (!acquire->thread)
        return;
    struct file_range conflict = range.scheme == FILE_LOCK_WHOLE
                                     ? range
                                     : conflict_with(range, acquire->flags & LOG_HOLD_READ);
    /* A thread that converts its own lock is not waiting for itself. */
    file_lock_release(range, acquire->caller);
    struct lock wanted = {key_of(conflict.file ? conflict : range), 0, acquire->lock.origin};
    acquire_wait(acquire, wanted, conflict.file ? 0 : LOG_UNSURE, 0);
}

static bool remember(struct file_range range)
{
    for (uint32_t i = 0; i < MAX_FILE_LOCKS; i++) {
        if (LOAD(taken[i].state) != FREE || !REPLACE(taken[i].state, FREE, CHANGING))
            continue;
        taken[i].range = range;
        PUBLISH(taken[i].state, TAKEN);
        for (uint32_t end; (end = LOAD(taken_end)) <= i;)
            REPLACE(taken_end, end, i + 1);
        return true;
    }
    space_flag(LOG_PROCESS_MANY_HOLDS);
    return false;
}

void file_lock_end(struct acquire *acquire, struct file_range range, enum acquire_outcome outcome)
{
    if (acquire->thread && outcome == ACQUIRE_TAKEN) {
        file_lock_release(range, acquire->caller);
        if (!remember(range))
            outcome = ACQUIRE_REFUSED;
    }
    acquire_end(acquire, outcome);
}
