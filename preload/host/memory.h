/* The shim's private memory. It reads as zeros in a forked child, however the fork was made, so a
 * child finds itself a process that has not started recording yet. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Small variables lie together, so that a short-lived process touches few pages. */
#define WIPED __attribute__((section(".bss.wiped.1")))
#define WIPED_TABLE __attribute__((section(".bss.wiped.2"), aligned(64)))

enum { MEMORY_PAGE = 4096 };

static inline uint64_t memory_round_up(uint64_t size, uint64_t unit)
{
    return (size + unit - 1) & ~(unit - 1);
}

/* Returns 0 or -errno. */
long memory_start(void);

/* Whether forks wipe it. Only a process with one thread may change that. */
void memory_set_wiping(bool wipes);

/* Zeroed, aligned to a cache line and never given back; NULL if there is none. */
void *memory_take(size_t size);

/* Has the kernel back pages that are about to be used, which is cheaper than a fault for each. */
void memory_touch(void *start, size_t size);

/* Maps ahead for a time when no system call can be made. */
void memory_stock_up(void);

/* Asks the kernel; `if_unknown` is the answer where it cannot be asked. */
bool memory_is_readable(const void *start, size_t size, bool if_unknown);
