/* A subject prints "label address" for each place that a test looks up, less its load bias. */
#pragma once

#include <link.h>
#include <stdio.h>

static inline void mark_address(const char *label, const void *address)
{
    printf("%s %zx\n", label, (size_t)address - _r_debug.r_map->l_addr);
}

__attribute__((noinline)) static void mark_call(const char *label)
{
    mark_address(label, __builtin_return_address(0));
}

#define INLINED __attribute__((always_inline)) inline
#define OUTLINED __attribute__((noinline))
