/* A call that can put the thread to sleep: one of the block_begin functions, the real call, then
 * block_end. All are called outside the recorder and keep errno. */
#pragma once

#include <sys/socket.h>

#include "record/activity.h"
#include "record/descriptor.h"
#include "record/locks.h"

struct block {
    struct thread *thread; /* NULL if it is not being recorded */
    struct caller caller;
    struct log_activity activity;
    /* The peer is looked up here if the call was slow. A hook may set either after the call. */
    int fd;
    const char *path;
    uint32_t file; /* what `fd` was at the start, or 0 */
    bool needs_blocking_fd;
    bool is_shown;
    bool is_runtimes; /* the runtime takes its stack, and logs it */
};

/* `flags` is LOG_TIMED or 0. */
void block_begin(struct block *block, enum call call, uint64_t object, unsigned flags,
                 struct caller caller);
void block_begin_io(struct block *block, enum call call, int fd, struct caller caller);
/* False for a call that block_begin_io would leave alone: a runtime opens and closes all its
 * descriptors in sight, so one that is known not to block cannot. */
INLINE bool block_io_matters(int fd, bool is_runtimes)
{
    if (LIKELY(!is_runtimes) || LOAD(runtime_wants_refusals))
        return true;
    union descriptor_entry entry = descriptor_cached(fd);
    return !entry.known || entry.may_block;
}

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

/* The first step of every kind of block. It enters the recorder if it returns a thread. */
INLINE struct thread *block_enter(struct block *block, enum call call, uint64_t object,
                                  unsigned flags, struct caller caller)
{
    enum runtime_role role = runtime_role(caller);
    struct thread *thread = UNLIKELY(role == RUNTIME_OWN) ? NULL : thread_enter();
    if (thread && UNLIKELY(!activity_may_begin(thread, caller))) {
        thread_leave(thread);
        thread = NULL;
    }
    /* Field by field, since a compiler clears the whole struct with a slow string instruction. */
    block->thread = thread;
    block->caller = caller;
    block->activity = (struct log_activity){.call = call, .flags = flags, .object = object};
    block->fd = -1;
    block->path = NULL;
    block->file = 0;
    block->needs_blocking_fd = block->is_shown = false;
    block->is_runtimes = role == RUNTIME_LIBRARY;
    return thread;
}

/* The stack is taken first, so that it is in the log if the call never returns. */
INLINE void block_show(struct block *block)
{
    struct thread *thread = block->thread;
    block->activity.stack = UNLIKELY(block->is_runtimes) ? 0 : thread_stack(thread, block->caller);
    block->activity.since_ns = run_now_ns();
    block->is_shown = true;
    activity_show(thread, &block->activity, block->caller);
}
