/* A call that can put the thread to sleep: one of the block_begin functions, the real call, then
 * block_end. All are called outside the recorder and keep errno. */
#pragma once

#include <sys/socket.h>

#include "record/locks.h"

struct block {
    struct thread *thread; /* NULL if it is not being recorded */
    struct caller caller;
    struct log_activity activity;
    /* The peer is looked up here if the call was slow. A hook may set either after the call. */
    int fd;
    const char *path;
    bool needs_blocking_fd;
    bool is_shown;
};

/* `flags` is LOG_TIMED or 0. */
void block_begin(struct block *block, enum call call, uint64_t object, unsigned flags,
                 struct caller caller);
void block_begin_io(struct block *block, enum call call, int fd, struct caller caller);
void block_begin_connect(struct block *block, int fd, const struct sockaddr *address,
                         socklen_t size, struct caller caller);
/* The peer has to be found beforehand, which is worth it only if there is data to write. */
void block_begin_close(struct block *block, int fd, bool has_data, struct caller caller);
void block_begin_lookup(struct block *block, enum call call, const char *host,
                        struct caller caller);
/* On a semaphore or futex, whose waker is wanted. */
void block_begin_sleep(struct block *block, enum call call, uintptr_t object, unsigned flags,
                       struct caller caller);
void block_finish(struct block *block, bool gave_up);

/* A cancellation or an exception leaves a hook by unwinding. This has the unwinder say so, at no
 * cost until then, by giving the calling function a personality routine (0x1b: a relative address).
 */
INLINE void block_end_on_unwinding(void)
{
    __asm__ volatile(".cfi_personality 0x1b, block_unwound");
}

INLINE void block_end(struct block *block, bool gave_up)
{
    block_end_on_unwinding();
    block_finish(block, gave_up);
}

/* For a call that turned out unable to sleep. */
void block_discard(struct block *block);

/* Inside the recorder, for condition.c: the steps that every kind of block shares. */
struct thread *block_enter(struct block *block, enum call call, uint64_t object, unsigned flags,
                           struct caller caller);
void block_show(struct block *block);
