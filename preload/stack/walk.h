/* Walks the calling thread's stack by cached rules. */
#pragma once

#include "arch/frames.h"
#include "log/format.h"
#include "stack/bounds.h"

enum { WALK_MAX_READS = 61 };

/* What a signal was handled on top of. */
enum walk_stopped { WALK_NO_SHIM, WALK_SHIMS_CALLEE, WALK_SHIM };

struct walk {
    unsigned count;
    /* Above WALK_MAX_READS if the walk cannot be told from its reads. */
    unsigned read_count;
    bool used_first_fp;
    enum walk_stopped signal_stopped;
    uintptr_t frames[LOG_MAX_FRAMES]; /* return addresses, none of them the shim's */
    /* The words that decided it, in order: their distance in words from the caller's return slot
     * << ARCH_ADDRESS_BITS | their value. While they stay the same, so does the stack. */
    uint64_t reads[WALK_MAX_READS];
};

void walk_stack(struct walk *walk, struct bounds *bounds, struct caller caller, unsigned limit);
