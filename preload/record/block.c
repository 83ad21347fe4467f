#include "record/block.h"

#include <unwind.h>

#include "host/memory.h"
#include "log/intern.h"
#include "record/activity.h"
#include "record/descriptor.h"
#include "record/held.h"
#include "record/wake.h"

HOT void block_begin(struct block *block, enum call call, uint64_t object, unsigned flags,
                     struct caller caller)
{
    struct thread *thread = block_enter(block, call, object, flags, caller);
    if (!thread)
        return;
    if (event_family(call) == FAMILY_POLL)
        held_count_poll(thread);
    block_show(block);
    thread_leave(thread);
}

HOT void block_begin_io(struct block *block, enum call call, int fd, struct caller caller)
{
    struct thread *thread = block_enter(block, call, 0, 0, caller);
    if (!thread)
        return;
    struct descriptor descriptor =
        descriptor_look_up(thread, fd, event_family(call) == FAMILY_SYNC);
    block->fd = fd;
    block->file = descriptor.file;
    block->needs_blocking_fd = true;
    block->activity.peer = descriptor.peer;
    /* A call that cannot block is still timed, in case that knowledge is out of date. */
    if (descriptor.may_block)
        block_show(block);
    else if (!block->is_runtimes)
        block->activity.since_ns = run_now_ns();
    thread_leave(thread);
}

void block_begin_connect(struct block *block, int fd, const struct sockaddr *address,
                         socklen_t size, struct caller caller)
{
    descriptor_forget(fd);
    struct thread *thread = block_enter(block, CALL_CONNECT, 0, 0, caller);
    if (!thread)
        return;
    /* A runtime may go on to wait for a connection that was only begun. */
    if (descriptor_look_up(thread, fd, false).may_block || block->is_runtimes) {
        if (size <= sizeof(struct sockaddr_storage) && memory_is_readable(address, size, true))
            block->activity.peer = descriptor_name_address(thread, address, size);
        block_show(block);
    } else {
        block->thread = NULL;
    }
    thread_leave(thread);
}

void block_begin_close(struct block *block, int fd, bool has_data, struct caller caller)
{
    struct thread *thread = block_enter(block, CALL_FCLOSE, 0, 0, caller);
    if (!thread)
        return;
    if (has_data)
        block->activity.peer = descriptor_look_up(thread, fd, true).peer;
    block_show(block);
    thread_leave(thread);
}

void block_begin_lookup(struct block *block, enum call call, const char *host, struct caller caller)
{
    struct thread *thread = block_enter(block, call, 0, 0, caller);
    if (!thread)
        return;
    block->activity.peer = intern_text(&thread->writer, host);
    block_show(block);
    thread_leave(thread);
}

void block_begin_sleep(struct block *block, enum call call, uintptr_t object, unsigned flags,
                       struct caller caller)
{
    struct thread *thread = block_enter(block, call, object, flags, caller);
    if (!thread)
        return;
    block_show(block);
    wake_start_sleeping(thread, &block->activity, NULL);
    thread_leave(thread);
}

/* Another thread may have closed or changed the descriptor during the call. Then what was known at
 * the start stands. */
static struct descriptor descriptor_of(const struct block *block)
{
    bool unchanged = descriptor_is_remembered(block->fd, block->file);
    struct descriptor now = descriptor_check(block->thread, block->fd);
    if (!block->file || (unchanged && now.file))
        return now;
    return (struct descriptor){block->is_shown, now.file == block->file ? now.peer : 0,
                               block->file};
}

/* Returns whether it was a block after all. */
static OUT_OF_LINE bool complete(struct block *block)
{
    struct thread *thread = block->thread;
    /* A runtime changes its descriptors in sight, and a listening socket has no peer to learn. */
    bool is_settled = block->is_runtimes && event_family(block->activity.call) == FAMILY_ACCEPT;
    if (block->fd >= 0 && !is_settled) {
        struct descriptor descriptor = descriptor_of(block);
        if (block->needs_blocking_fd && !descriptor.may_block)
            return false;
        /* A connection that was reset during the call has no peer any more. */
        block->activity.peer = descriptor.peer ? descriptor.peer : block->activity.peer;
    }
    if (block->path && !block->activity.peer)
        block->activity.peer = intern_text(&thread->writer, block->path);
    if (!block->is_shown && !block->is_runtimes)
        block->activity.stack = thread_stack(thread, block->caller);
    return true;
}

HOT void block_finish(struct block *block, bool gave_up)
{
    struct thread *thread = block->thread;
    if (!thread)
        return;
    if (UNLIKELY(block->is_runtimes) && !block->is_shown) {
        if (gave_up)
            runtime->note_refusal(block);
        return;
    }
    if (!thread_reenter(thread))
        return;
    uint64_t end_ns = run_now_ns();
    struct waker waker = {0};
    if (block->is_shown && activity_is(thread, block->caller)) {
        activity_hide(thread);
        if (thread->sleeping_on)
            waker = wake_stop_sleeping(thread, block->activity.since_ns, gave_up);
    }
    block->activity.flags |= gave_up ? LOG_GAVE_UP : 0;
    bool counts = event_is_long(run_elapsed_ns(block->activity.since_ns, end_ns)) ? complete(block)
                                                                                  : block->is_shown;
    if (UNLIKELY(block->is_runtimes))
        runtime->end_block(block, end_ns, counts);
    else if (counts)
        event_block(thread, &block->activity, end_ns, &waker);
    thread_finish(thread);
}

void block_discard(struct block *block)
{
    struct thread *thread = block->thread;
    if (!thread || !thread_reenter(thread))
        return;
    if (activity_is(thread, block->caller))
        activity_drop(thread);
    thread_leave(thread);
}

/* A personality routine, which needs only its first two arguments. */
__attribute__((used)) _Unwind_Reason_Code block_unwound(int version, _Unwind_Action actions)
{
    if (version == 1 && actions & _UA_CLEANUP_PHASE)
        thread_jump(0);
    return _URC_CONTINUE_UNWIND;
}
