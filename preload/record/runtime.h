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
    void (*end_block)(const struct block *block, uint64_t end_ns, bool counts);
    /* Outside the recorder, for a call that failed on a descriptor which cannot block. */
    void (*note_refusal)(const struct block *block);
};

/* NULL in a native program, and in a forked child. */
extern HIDDEN const struct runtime *runtime;

INLINE enum runtime_role runtime_role(struct caller caller)
{
    const struct runtime *present = LOAD(runtime);
    return LIKELY(!present) ? RUNTIME_NONE : present->role_of(*caller.return_slot);
}
