/* What the hooks share. */
#pragma once

#include <errno.h>
#include <pthread.h>
#include <threads.h>

#include "host/real.h"
#include "record/acquire.h"
#include "record/block.h"

/* Gives `function` the name and version of one of glibc's. "@@" marks the default. */
#define EXPORT_AS(function, symbol) __asm__(".symver " #function "," symbol)

/* A hook for a call that only blocks. `begin` is a statement that begins `block`, and `gave_up`
 * may use `result`. Unless the call `matters`, the hook ends in a jump: after a system call, each
 * return is mispredicted and all that the hook touches is cold. */
#define BLOCKING_HOOK_IF(matters, type, name, parameters, arguments, begin, gave_up) \
    EXPORT type(name) parameters                                                     \
    {                                                                                \
        __auto_type real = REAL(name);                                               \
        if (!(matters))                                                              \
            return real arguments;                                                   \
        struct block block;                                                          \
        begin;                                                                       \
        type result = real arguments;                                                \
        block_end(&block, gave_up);                                                  \
        return result;                                                               \
    }
#define BLOCKING_HOOK(...) BLOCKING_HOOK_IF(true, __VA_ARGS__)

#define IO_MATTERS(fd) block_io_matters(fd, RUNTIME_CALLS_FROM(runtime_io))

#define BEGIN(call, object, flags) block_begin(&block, CALL_##call, object, flags, CALLER)
#define BEGIN_IO(call, fd) block_begin_io(&block, CALL_##call, fd, CALLER)

/* A request for a lock, as the slow path needs it. */
struct lock_call {
    enum call call;
    clockid_t clock;
    const struct timespec *deadline;
};

/* glibc refuses any other even when the lock is free, so no try may come before it. A mutex's
 * deadline is looked at only if it has to wait. */
static inline bool hook_has_good_clock(struct lock_call call)
{
    return call.clock == CLOCK_REALTIME || call.clock == CLOCK_MONOTONIC;
}

static inline enum acquire_outcome hook_outcome(int error)
{
    return error == 0            ? ACQUIRE_TAKEN
           : error == EOWNERDEAD ? ACQUIRE_INHERITED
           : error == ETIMEDOUT  ? ACQUIRE_GAVE_UP
                                 : ACQUIRE_REFUSED;
}
