/* Reads, writes, opens and syncs. */
#include <fcntl.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

#include "hooks/hook.h"
#include "record/descriptor.h"

#define IO_HOOK(type, name, call, parameters, arguments)                                    \
    BLOCKING_HOOK_IF(IO_MATTERS(fd), type, name, parameters, arguments, BEGIN_IO(call, fd), \
                     result < 0)
/* The same function under its two names. */
#define LARGE_IO_HOOK(name, name64, call, parameters, arguments) \
    IO_HOOK(ssize_t, name, call, parameters, arguments)          \
    IO_HOOK(ssize_t, name64, call, parameters, arguments)

IO_HOOK(ssize_t, read, READ, (int fd, void *buffer, size_t size), (fd, buffer, size))
IO_HOOK(ssize_t, __read_chk, READ, (int fd, void *buffer, size_t size, size_t room),
        (fd, buffer, size, room))
IO_HOOK(ssize_t, readv, READV, (int fd, const struct iovec *parts, int count), (fd, parts, count))
IO_HOOK(ssize_t, write, WRITE, (int fd, const void *buffer, size_t size), (fd, buffer, size))
IO_HOOK(ssize_t, writev, WRITEV, (int fd, const struct iovec *parts, int count), (fd, parts, count))
LARGE_IO_HOOK(pread, pread64, PREAD, (int fd, void *buffer, size_t size, off_t at),
              (fd, buffer, size, at))
LARGE_IO_HOOK(__pread_chk, __pread64_chk, PREAD,
              (int fd, void *buffer, size_t size, off_t at, size_t room),
              (fd, buffer, size, at, room))
LARGE_IO_HOOK(preadv, preadv64, PREADV, (int fd, const struct iovec *parts, int count, off_t at),
              (fd, parts, count, at))
LARGE_IO_HOOK(preadv2, preadv64v2, PREADV2,
              (int fd, const struct iovec *parts, int count, off_t at, int flags),
              (fd, parts, count, at, flags))
LARGE_IO_HOOK(pwrite, pwrite64, PWRITE, (int fd, const void *buffer, size_t size, off_t at),
              (fd, buffer, size, at))
LARGE_IO_HOOK(pwritev, pwritev64, PWRITEV, (int fd, const struct iovec *parts, int count, off_t at),
              (fd, parts, count, at))
LARGE_IO_HOOK(pwritev2, pwritev64v2, PWRITEV2,
              (int fd, const struct iovec *parts, int count, off_t at, int flags),
              (fd, parts, count, at, flags))
LARGE_IO_HOOK(sendfile, sendfile64, SENDFILE, (int fd, int from, off_t *at, size_t size),
              (fd, from, at, size))
IO_HOOK(ssize_t, copy_file_range, COPY_FILE_RANGE,
        (int from, off64_t *from_at, int fd, off64_t *at, size_t size, unsigned flags),
        (from, from_at, fd, at, size, flags))
BLOCKING_HOOK_IF(!(flags & SPLICE_F_NONBLOCK), ssize_t, splice,
                 (int from, off64_t *from_at, int fd, off64_t *at, size_t size, unsigned flags),
                 (from, from_at, fd, at, size, flags), BEGIN_IO(SPLICE, fd), result < 0)

IO_HOOK(int, fsync, FSYNC, (int fd), (fd))
IO_HOOK(int, fdatasync, FDATASYNC, (int fd), (fd))
IO_HOOK(int, syncfs, SYNCFS, (int fd), (fd))
IO_HOOK(int, sync_file_range, SYNC_FILE_RANGE, (int fd, off64_t at, off64_t size, unsigned flags),
        (fd, at, size, flags))
BLOCKING_HOOK_IF((flags & MS_SYNC) != 0, int, msync, (void *start, size_t size, int flags),
                 (start, size, flags), BEGIN(MSYNC, 0, 0), result < 0)

EXPORT void sync(void)
{
    struct block block;
    BEGIN(SYNC, 0, 0);
    REAL(sync)();
    block_end(&block, false);
}

static bool end_open(struct block *block, const char *path, int fd)
{
    descriptor_forget(fd);
    block->fd = fd;
    /* With these errors the kernel has read the path, so it is no bad pointer. */
    if (fd >= 0 || errno == ENOENT || errno == EACCES || errno == EINTR)
        block->path = path;
    return fd < 0;
}

#define OPEN_HOOK(name, call, parameters, arguments)                   \
    BLOCKING_HOOK(int, name, parameters, arguments, BEGIN(call, 0, 0), \
                  end_open(&block, path, result))

#define MODE_AFTER(flags)                                                  \
    ({                                                                     \
        va_list rest;                                                      \
        va_start(rest, flags);                                             \
        mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0; \
        va_end(rest);                                                      \
        mode;                                                              \
    })

#define OPEN_HOOKS(size)                                                             \
    OPEN_HOOK(open##size, OPEN, (const char *path, int flags, ...),                  \
              (path, flags, MODE_AFTER(flags)))                                      \
    OPEN_HOOK(openat##size, OPENAT, (int folder, const char *path, int flags, ...),  \
              (folder, path, flags, MODE_AFTER(flags)))                              \
    OPEN_HOOK(__open##size##_2, OPEN, (const char *path, int flags), (path, flags))  \
    OPEN_HOOK(__openat##size##_2, OPENAT, (int folder, const char *path, int flags), \
              (folder, path, flags))                                                 \
    OPEN_HOOK(creat##size, CREAT, (const char *path, mode_t mode), (path, mode))

OPEN_HOOKS()
OPEN_HOOKS(64)
