/* Calls that change what a descriptor means. */
#include <limits.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "hooks/hook.h"
#include "record/descriptor.h"
#include "record/file_lock.h"

EXPORT int close(int fd)
{
    file_lock_close(fd, fd, CALLER);
    descriptor_forget(fd);
    return REAL(close)(fd);
}

EXPORT int close_range(unsigned first, unsigned last, int flags)
{
    if (first <= last && !(flags & CLOSE_RANGE_CLOEXEC)) {
        file_lock_close(first, last, CALLER);
        descriptor_forget_range(first, last);
    }
    return REAL(close_range)(first, last, flags);
}

EXPORT void closefrom(int first)
{
    file_lock_close(first > 0 ? first : 0, INT_MAX, CALLER);
    descriptor_forget_range(first > 0 ? first : 0, INT_MAX);
    REAL(closefrom)(first);
}

static int replaced(int from, int fd, struct caller caller)
{
    if (fd >= 0 && fd != from) {
        file_lock_close(fd, fd, caller);
        descriptor_forget(fd);
    }
    return fd;
}

EXPORT int dup2(int from, int fd)
{
    return replaced(from, REAL(dup2)(from, fd), CALLER);
}

EXPORT int dup3(int from, int fd, int flags)
{
    return replaced(from, REAL(dup3)(from, fd, flags), CALLER);
}

EXPORT int ioctl(int fd, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    int result = REAL(ioctl)(fd, request, argument);
    if (request == FIONBIO)
        descriptor_forget(fd);
    return result;
}
