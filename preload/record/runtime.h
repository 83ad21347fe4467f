/* A runtime in the process that has locks and stacks of its own: the JVM. It says whose code a
 * hooked call came from. Only slow paths ask, since a lock that is left out is never in the table.
 */
#pragma once

#include <stdbool.h>

#include "arch/frames.h"
#include "host/compiler.h"

struct block;

enum runtime_role {
    RUNTIME_NONE,    /* the program's native code */
    RUNTIME_OWN,     /* left out */
    RUNTIME_LIBRARY, /* its blocks are the program's, and get the runtime's stacks */
};

struct runtime {
    enum runtime_role (*role_of)(uintptr_t address);
    /* Inside the recorder, in place of event_block. `counts` is false if it could not sleep. */
    void (*end_block)(struct block *block, uint64_t end_ns, bool counts);
    /* Outside the recorder, for a call that failed on a descriptor which cannot block. */
    void (*note_refusal)(const struct block *block);
};

struct runtime_code {
    uintptr_t start, size; /* `size` is stored last */
};

/* All are zeros in a native program, and in a forked child. */
extern HIDDEN const struct runtime *runtime;
/* The busiest code of each role, which the hooks know without asking. */
extern HIDDEN struct runtime_code runtime_core, runtime_io;
extern HIDDEN bool runtime_wants_refusals;

INLINE bool runtime_code_has(const struct runtime_code *code, uintptr_t address)
{
    uintptr_t size = OBSERVE(code->size);
    return address - LOAD(code->start) < size;
}

/* Whether the hook that uses it was called from that code. */
#define RUNTIME_CALLS_FROM(code) runtime_code_has(&(code), (uintptr_t)__builtin_return_address(0))

INLINE enum runtime_role runtime_role(struct caller caller)
{
    const struct runtime *present = LOAD(runtime);
    if (LIKELY(!present))
        return RUNTIME_NONE;
    return runtime_code_has(&runtime_io, *caller.return_slot)
               ? RUNTIME_LIBRARY
               : present->role_of(*caller.return_slot);
}
