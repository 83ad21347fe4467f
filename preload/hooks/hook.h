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
 * may use `result`. */
#define BLOCKING_HOOK(type, name, parameters, arguments, begin, gave_up) \
    EXPORT type name parameters                                          \
    {                                                                    \
        struct block block;                                              \
        begin;                                                           \
        type result = REAL(name) arguments;                              \
        block_end(&block, gave_up);                                      \
        return result;                                                   \
    }

#define BEGIN(call, object, flags) block_begin(&block, CALL_##call, object, flags, CALLER)
#define BEGIN_IO(call, fd) block_begin_io(&block, CALL_##call, fd, CALLER)
#define BEGIN_IF(may_block, begin) ((may_block) ? (begin) : (void)(block.thread = NULL))

/* A request for a lock, as the slow path needs it. */
struct lock_call {
    enum call call;
    clockid_t clock;
    const struct timespec *deadline;
};

static inline enum acquire_outcome hook_outcome(int error)
{
    return error == 0            ? ACQUIRE_TAKEN
           : error == EOWNERDEAD ? ACQUIRE_INHERITED
           : error == ETIMEDOUT  ? ACQUIRE_GAVE_UP
                                 : ACQUIRE_REFUSED;
}
