/* What each descriptor is, asked of the kernel once. libc can close one unseen, so the answer is
 * checked again after any slow call, before it can reach the report. */
#pragma once

#include <sys/socket.h>

#include "record/thread.h"

struct descriptor {
    bool may_block;
    uint32_t peer; /* a text, or 0 */
    uint32_t file; /* tells it from others that have had its number; 0 if unknown or closed */
};

enum { DESCRIPTOR_BITS = 16 };

union descriptor_entry {
    struct {
        uint64_t known : 1, may_block : 1, named : 1;
        uint64_t high_fd : 31 - DESCRIPTOR_BITS;
        uint64_t inode : 22;
        uint64_t peer : 24;
    };
    uint64_t word;
};

extern HIDDEN uint64_t descriptors[1 << DESCRIPTOR_BITS];

INLINE uint64_t *descriptor_place(int fd)
{
    return &descriptors[(unsigned)fd % COUNT_OF(descriptors)];
}

/* It may be asked outside the recorder. */
INLINE union descriptor_entry descriptor_cached(int fd)
{
    union descriptor_entry entry = {.word = LOAD(*descriptor_place(fd))};
    entry.word = entry.high_fd == (unsigned)fd >> DESCRIPTOR_BITS ? entry.word : 0;
    return entry;
}

INLINE struct descriptor descriptor_of_entry(union descriptor_entry entry)
{
    return (struct descriptor){entry.may_block, entry.peer, entry.known ? entry.inode + 1 : 0};
}

/* Asks the kernel, and remembers the answer. */
union descriptor_entry descriptor_examine(struct thread *thread, int fd, bool with_peer);

/* Only a socket that may block has its peer at this stage, unless `with_peer`. */
INLINE struct descriptor descriptor_look_up(struct thread *thread, int fd, bool with_peer)
{
    union descriptor_entry entry = descriptor_cached(fd);
    if (UNLIKELY(!entry.known || (with_peer && !entry.named)))
        entry = descriptor_examine(thread, fd, with_peer);
    return descriptor_of_entry(entry);
}

struct descriptor descriptor_check(struct thread *thread, int fd);
/* False once the host has been seen to close or change it. */
bool descriptor_is_remembered(int fd, uint32_t file);

uint32_t descriptor_name_address(struct thread *thread, const struct sockaddr *address,
                                 socklen_t size);

/* These are called outside the recorder. */
void descriptor_forget(int fd);
void descriptor_forget_range(unsigned first, unsigned last);
/* For a new socket that cannot block. */
void descriptor_never_blocks(int fd);
