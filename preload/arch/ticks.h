/* The processor's counter. This folder holds all that is particular to x86-64. */
#pragma once

#include <stdint.h>

/* The counter is trusted only when the kernel itself keeps time by it. */
#define ARCH_CLOCK_SOURCE "tsc"

static inline uint64_t arch_ticks(void)
{
    return __builtin_ia32_rdtsc();
}
