/* Streams. libc does their reads and writes without passing the other hooks. A call that the
 * stream's buffer can serve goes straight through. */
#include <stdio.h>

#include "hooks/hook.h"
#include "record/descriptor.h"
#include "record/file_lock.h"

/* The flag of glibc's that a stream on a file has, and one in memory has not. */
enum { STREAM_IS_FILE = 0x2000 };

static int fd_of(const FILE *stream)
{
    return stream->_flags & STREAM_IS_FILE ? stream->_fileno : -1;
}

static bool can_read(const FILE *stream, size_t size)
{
    return LOAD(stream->_IO_read_end) - LOAD(stream->_IO_read_ptr) >= (ptrdiff_t)size;
}

static bool can_write(const FILE *stream, size_t size)
{
    return LOAD(stream->_IO_write_end) - LOAD(stream->_IO_write_ptr) >= (ptrdiff_t)size;
}

/* The stream is not locked, so the pointers are trusted only inside its buffer. */
static bool has_line(const FILE *stream, int delimiter)
{
    const char *next = LOAD(stream->_IO_read_ptr), *end = LOAD(stream->_IO_read_end);
    return next < end && next >= LOAD(stream->_IO_buf_base) && end <= LOAD(stream->_IO_buf_end) &&
           memchr(next, delimiter, end - next);
}

static bool is_flushed(const FILE *stream)
{
    return LOAD(stream->_IO_write_ptr) <= LOAD(stream->_IO_write_base);
}

#define STREAM_HOOK(type, name, call, parameters, arguments, is_buffered)                     \
    BLOCKING_HOOK_IF(!(is_buffered) && fd_of(stream) >= 0, type, name, parameters, arguments, \
                     BEGIN_IO(call, fd_of(stream)), false)

#define STREAM_HOOKS(locking)                                                                    \
    STREAM_HOOK(size_t, fread##locking, FREAD,                                                   \
                (void *to, size_t size, size_t count, FILE *stream), (to, size, count, stream),  \
                !size || !count || can_read(stream, size * count))                               \
    STREAM_HOOK(size_t, __fread##locking##_chk, FREAD,                                           \
                (void *to, size_t room, size_t size, size_t count, FILE *stream),                \
                (to, room, size, count, stream),                                                 \
                !size || !count || can_read(stream, size * count))                               \
    STREAM_HOOK(size_t, fwrite##locking, FWRITE,                                                 \
                (const void *from, size_t size, size_t count, FILE *stream),                     \
                (from, size, count, stream), !size || !count || can_write(stream, size * count)) \
    STREAM_HOOK(char *, fgets##locking, FGETS, (char *to, int size, FILE *stream),               \
                (to, size, stream), size <= 1 || has_line(stream, '\n'))                         \
    STREAM_HOOK(char *, __fgets##locking##_chk, FGETS,                                           \
                (char *to, size_t room, int size, FILE *stream), (to, room, size, stream),       \
                size <= 1 || has_line(stream, '\n'))                                             \
    STREAM_HOOK(int, fputs##locking, FPUTS, (const char *text, FILE *stream), (text, stream),    \
                can_write(stream, strlen(text)))                                                 \
    EXPORT int fflush##locking(FILE *stream)                                                     \
    {                                                                                            \
        return flush(REAL(fflush##locking), stream, CALLER);                                     \
    }

static int flush(int (*real)(FILE *), FILE *stream, struct caller caller)
{
    if (stream && (is_flushed(stream) || fd_of(stream) < 0))
        return real(stream);
    struct block block;
    if (stream)
        block_begin_io(&block, CALL_FFLUSH, fd_of(stream), caller);
    else
        block_begin(&block, CALL_FFLUSH, 0, 0, caller);
    int result = real(stream);
    block_end(&block, result != 0);
    return result;
}

STREAM_HOOKS()
STREAM_HOOKS(_unlocked)

STREAM_HOOK(ssize_t, getline, GETLINE, (char **line, size_t *size, FILE *stream),
            (line, size, stream), !line || !size || has_line(stream, '\n'))
STREAM_HOOK(ssize_t, getdelim, GETDELIM, (char **line, size_t *size, int delimiter, FILE *stream),
            (line, size, delimiter, stream), !line || !size || has_line(stream, delimiter))

/* What an optimised program calls for getline. */
BLOCKING_HOOK_IF(line &&size && !has_line(stream, delimiter) && fd_of(stream) >= 0, ssize_t,
                 __getdelim, (char **line, size_t *size, int delimiter, FILE *stream),
                 (line, size, delimiter, stream),
                 block_begin_io(&block, delimiter == '\n' ? CALL_GETLINE : CALL_GETDELIM,
                                fd_of(stream), CALLER),
                 false)

static bool end_open(struct block *block, const char *path, const FILE *stream)
{
    block->fd = stream ? fd_of(stream) : -1;
    descriptor_forget(block->fd);
    if (stream || errno == ENOENT || errno == EACCES)
        block->path = path;
    return !stream;
}

BLOCKING_HOOK(FILE *, fopen, (const char *path, const char *mode), (path, mode), BEGIN(FOPEN, 0, 0),
              end_open(&block, path, result))
BLOCKING_HOOK(FILE *, fopen64, (const char *path, const char *mode), (path, mode),
              BEGIN(FOPEN, 0, 0), end_open(&block, path, result))

EXPORT int fclose(FILE *stream)
{
    int fd = fd_of(stream);
    if (fd < 0)
        return REAL(fclose)(stream);
    struct block block;
    block_begin_close(&block, fd, !is_flushed(stream), CALLER);
    file_lock_close(fd, fd, CALLER);
    int result = REAL(fclose)(stream);
    descriptor_forget(fd);
    block_end(&block, result != 0);
    return result;
}
