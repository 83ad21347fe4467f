#include "record/descriptor.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "host/memory.h"
#include "host/sys.h"
#include "log/intern.h"

WIPED_TABLE uint64_t descriptors[1 << DESCRIPTOR_BITS];

static void format_internet(char *text, size_t size, int family, const void *address, uint16_t port)
{
    char host[INET6_ADDRSTRLEN] = "";
    inet_ntop(family, address, host, sizeof host);
    snprintf(text, size, family == AF_INET ? "%s:%u" : "[%s]:%u", host, ntohs(port));
}

uint32_t descriptor_name_address(struct thread *thread, const struct sockaddr *address,
                                 socklen_t size)
{
    union {
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
        struct sockaddr_un local;
    } copy;
    memset(&copy, 0, sizeof copy);
    memcpy(&copy, address, size < sizeof copy ? size : sizeof copy);
    char text[sizeof copy.local.sun_path + 1] = "";
    if (copy.v4.sin_family == AF_INET) {
        format_internet(text, sizeof text, AF_INET, &copy.v4.sin_addr, copy.v4.sin_port);
    } else if (copy.v6.sin6_family == AF_INET6) {
        bool is_v4 = IN6_IS_ADDR_V4MAPPED(&copy.v6.sin6_addr);
        format_internet(text, sizeof text, is_v4 ? AF_INET : AF_INET6,
                        copy.v6.sin6_addr.s6_addr + (is_v4 ? 12 : 0), copy.v6.sin6_port);
    } else if (copy.local.sun_family == AF_UNIX) {
        memcpy(text, copy.local.sun_path, sizeof copy.local.sun_path);
        if (!text[0] && text[1])
            text[0] = '@';
    }
    return intern_text(&thread->writer, text);
}

static OUT_OF_LINE uint32_t name_socket(struct thread *thread, int fd)
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    if (SYS(SYS_getpeername, fd, &address, &size) < 0)
        return 0;
    return descriptor_name_address(thread, (struct sockaddr *)&address, size);
}

static OUT_OF_LINE uint32_t name_file(struct thread *thread, int fd)
{
    char link[48], path[LOG_MAX_TEXT] = "";
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", fd);
    SYS(SYS_readlinkat, AT_FDCWD, link, path, sizeof path - 1);
    return path[0] == '/' ? intern_text(&thread->writer, path) : 0;
}

union descriptor_entry descriptor_examine(struct thread *thread, int fd, bool with_peer)
{
    union descriptor_entry old = descriptor_cached(fd);
    struct stat status = {0};
    long result = SYS(SYS_fstat, fd, &status);
    if (result == -EPERM) /* the kernel cannot be asked */
        return old.known ? old : (union descriptor_entry){.may_block = true};
    if (result < 0)
        return (union descriptor_entry){.word = 0};

    /* O_NONBLOCK means nothing to a disk. */
    bool on_disk = S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode);
    bool is_socket = S_ISSOCK(status.st_mode);
    union descriptor_entry entry = {.known = true,
                                    .may_block =
                                        on_disk || !(SYS(SYS_fcntl, fd, F_GETFL) & O_NONBLOCK),
                                    .high_fd = (unsigned)fd >> DESCRIPTOR_BITS,
                                    .inode = hash_add(hash_add(0, status.st_dev), status.st_ino)};
    if (old.named && old.inode == entry.inode) {
        entry.named = true;
        entry.peer = old.peer;
    } else if (with_peer || (is_socket && entry.may_block)) {
        int host_errno = errno;
        entry.peer = is_socket ? name_socket(thread, fd) : name_file(thread, fd);
        entry.named = entry.peer || !is_socket; /* it may be connecting still */
        errno = host_errno;
    }
    STORE(*descriptor_place(fd), entry.word);
    return entry;
}

struct descriptor descriptor_check(struct thread *thread, int fd)
{
    return descriptor_of_entry(descriptor_examine(thread, fd, true));
}

bool descriptor_is_remembered(int fd, uint32_t file)
{
    return descriptor_of_entry(descriptor_cached(fd)).file == file;
}

void descriptor_forget(int fd)
{
    if (fd >= 0 && LOAD(*descriptor_place(fd)))
        STORE(*descriptor_place(fd), 0);
}

void descriptor_forget_range(unsigned first, unsigned last)
{
    if (!space.process)
        return;
    for (unsigned count = 0; count < COUNT_OF(descriptors) && count <= last - first; count++)
        descriptor_forget((first + count) % COUNT_OF(descriptors));
}

void descriptor_never_blocks(int fd)
{
    union descriptor_entry entry = {.known = true, .high_fd = (unsigned)fd >> DESCRIPTOR_BITS};
    STORE(*descriptor_place(fd), entry.word);
}
