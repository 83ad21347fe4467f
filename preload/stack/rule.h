/* How to get from a frame to its caller's: all of a return address's unwind table that a walk
 * needs, in one word. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum rule_flag {
    RULE_STEPS = 1 << 0,        /* without it, the walk ends here */
    RULE_FROM_FP = 1 << 1,      /* `base` is the frame pointer, not the stack pointer */
    RULE_INDIRECT = 1 << 2,     /* the caller's sp is stored at `base + sp_offset` */
    RULE_SAVES_FP = 1 << 3,     /* the caller's fp is stored at `fp_offset` */
    RULE_FP_FROM_BASE = 1 << 4, /* which counts from `base`, not from the caller's sp */
    RULE_PC_FROM_BASE = 1 << 5, /* the same for `pc_words` */
    RULE_SIGNAL = 1 << 6,       /* the caller was interrupted, so its pc is no return address */
};

struct rule {
    int32_t sp_offset;
    int16_t fp_offset;
    int8_t pc_words;
    uint8_t flags;
} __attribute__((aligned(8)));
