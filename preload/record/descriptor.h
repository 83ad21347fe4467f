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

/* Only a socket that may block has its peer at this stage, unless `with_peer`. */
struct descriptor descriptor_look_up(struct thread *thread, int fd, bool with_peer);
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
