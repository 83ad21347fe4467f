/* flock, lockf and fcntl. */
#include <stdarg.h>
#include <sys/file.h>
#include <unistd.h>

#include "hooks/hook.h"
#include "host/sys.h"
#include "record/descriptor.h"
#include "record/file_lock.h"

static enum acquire_outcome outcome_of(int result)
{
    return result == 0 ? ACQUIRE_TAKEN : errno == EINTR ? ACQUIRE_GAVE_UP : ACQUIRE_REFUSED;
}

EXPORT int flock(int fd, int operation)
{
    struct file_range range = file_lock_range(fd, FILE_LOCK_WHOLE, NULL);
    int mode = operation & ~LOCK_NB;
    if (mode == LOCK_UN)
        file_lock_release(range, CALLER);
    if (mode != LOCK_SH && mode != LOCK_EX)
        return REAL(flock)(fd, operation);

    struct acquire acquire;
    bool waits = !(operation & LOCK_NB);
    file_lock_begin(&acquire, range, CALL_FLOCK,
                    (mode == LOCK_SH ? LOG_HOLD_READ : 0) | (waits ? 0 : LOG_HOLD_TRIED), CALLER);
    /* The try is a call of our own, which leaves errno alone. */
    int result = 0;
    if (!acquire.thread || !waits || SYS(SYS_flock, fd, mode | LOCK_NB) != 0) {
        if (waits)
            file_lock_wait(&acquire, range);
        result = REAL(flock)(fd, operation);
    }
    file_lock_end(&acquire, range, outcome_of(result));
    return result;
}

/* Returns whether the call takes a lock, in which case it has to be ended. */
static bool begin_range(struct acquire *acquire, struct file_range range,
                        const struct flock *request, enum call call, bool waits,
                        struct caller caller)
{
    if (range.file && request->l_type == F_UNLCK)
        file_lock_release(range, caller);
    if (!range.file || request->l_type == F_UNLCK)
        return false;
    file_lock_begin(acquire, range, call,
                    (request->l_type == F_RDLCK ? LOG_HOLD_READ : 0) | (waits ? 0 : LOG_HOLD_TRIED),
                    caller);
    if (waits)
        file_lock_wait(acquire, range);
    return true;
}

static OUT_OF_LINE int lock_range(int (*real)(int, int, ...), int fd, int command,
                                  const struct flock *request, struct caller caller)
{
    bool of_process = command == F_SETLK || command == F_SETLKW;
    struct file_range range =
        file_lock_range(fd, of_process ? FILE_LOCK_OF_PROCESS : FILE_LOCK_OF_DESCRIPTION, request);
    struct acquire acquire;
    bool takes = begin_range(&acquire, range, request, CALL_FCNTL,
                             command == F_SETLKW || command == F_OFD_SETLKW, caller);
    int result = real(fd, command, request);
    if (takes)
        file_lock_end(&acquire, range, outcome_of(result));
    return result;
}

static int control(int (*real)(int, int, ...), int fd, int command, void *argument,
                   struct caller caller)
{
    if (command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
        command == F_OFD_SETLKW)
        return lock_range(real, fd, command, argument, caller);
    int result = real(fd, command, argument);
    if (command == F_SETFL)
        descriptor_forget(fd);
    return result;
}

static int lock_section(int (*real)(int, int, off_t), int fd, int command, off_t length,
                        struct caller caller)
{
    if (command != F_LOCK && command != F_TLOCK && command != F_ULOCK)
        return real(fd, command, length);
    struct flock request = {
        .l_type = command == F_ULOCK ? F_UNLCK : F_WRLCK, .l_whence = SEEK_CUR, .l_len = length};
    struct file_range range = file_lock_range(fd, FILE_LOCK_OF_PROCESS, &request);
    struct acquire acquire;
    bool takes = begin_range(&acquire, range, &request, CALL_LOCKF, command == F_LOCK, caller);
    int result = real(fd, command, length);
    if (takes)
        file_lock_end(&acquire, range, outcome_of(result));
    return result;
}

#define HOOKS_FOR(size)                                                      \
    EXPORT int fcntl##size(int fd, int command, ...)                         \
    {                                                                        \
        va_list rest;                                                        \
        va_start(rest, command);                                             \
        void *argument = va_arg(rest, void *);                               \
        va_end(rest);                                                        \
        return control(REAL(fcntl##size), fd, command, argument, CALLER);    \
    }                                                                        \
    EXPORT int lockf##size(int fd, int command, off_t length)                \
    {                                                                        \
        return lock_section(REAL(lockf##size), fd, command, length, CALLER); \
    }

HOOKS_FOR()
HOOKS_FOR(64)
