#include "host/maps.h"

#include <fcntl.h>

#include "host/sys.h"

struct reader {
    long fd, size, next;
    char bytes[1024];
};

/* A newline at the end of the file too, which ends any field. */
static char next_byte(struct reader *reader)
{
    if (reader->next >= reader->size) {
        reader->size = SYS(SYS_read, reader->fd, reader->bytes, sizeof reader->bytes);
        reader->next = 0;
    }
    return reader->size > 0 ? reader->bytes[reader->next++] : '\n';
}

/* Takes the separator after the number as well. */
static uint64_t next_number(struct reader *reader, unsigned base)
{
    for (uint64_t number = 0;;) {
        char digit = next_byte(reader);
        if (digit >= '0' && digit <= '9')
            number = number * base + digit - '0';
        else if (digit >= 'a' && digit <= 'f')
            number = number * base + digit - 'a' + 10;
        else
            return number;
    }
}

/* A line is: start-end rwxs offset major:minor inode path */
static void next_line(struct reader *reader, struct mapping *mapping, char *path, size_t path_size)
{
    mapping->start = next_number(reader, 16);
    mapping->end = next_number(reader, 16);
    mapping->shared = false;
    for (char permission; (permission = next_byte(reader)) > ' ';)
        mapping->shared |= permission == 's';
    mapping->offset = next_number(reader, 16);
    mapping->device = next_number(reader, 16) << 32;
    mapping->device |= next_number(reader, 16);
    mapping->inode = next_number(reader, 10);

    size_t size = 0;
    for (char byte; (byte = next_byte(reader)) != '\n';) {
        if (size + 1 < path_size && (size || byte != ' '))
            path[size++] = byte;
    }
    if (path_size)
        path[size] = '\0';
}

bool maps_visit(bool (*visit)(const struct mapping *, const void *), const void *context,
                struct mapping *mapping, char *path, size_t path_size)
{
    /* Not /proc/self, which is empty once the main thread has left. */
    struct reader reader = {
        .fd = SYS(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC)};
    if (reader.fd < 0)
        return false;
    bool stopped;
    do {
        next_line(&reader, mapping, path, path_size);
        stopped = reader.size > 0 && visit(mapping, context);
    } while (reader.size > 0 && !stopped);
    SYS_FINISH(SYS_close, reader.fd);
    return stopped;
}

static bool ends_after(const struct mapping *mapping, const void *address)
{
    return mapping->end > (uintptr_t)address;
}

bool maps_find(uintptr_t address, struct mapping *mapping, char *path, size_t path_size)
{
    return maps_visit(ends_after, (const void *)address, mapping, path, path_size) &&
           mapping->start <= address;
}
