/* Hints to the processor's caches. */
#pragma once

/* Reading a line that another core wrote, and then writing it, would fetch it twice. It cannot
 * fault, and processors that lack the instruction skip it. */
static inline void arch_prefetch_to_write(const void *address)
{
    __asm__("prefetchw (%0)" : : "r"(address));
}
