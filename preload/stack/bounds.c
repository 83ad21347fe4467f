#include "stack/bounds.h"

#include <pthread.h>

#include "host/memory.h"

/* No thread has less stack than the first; a larger frame than the second ends a walk. */
enum { LEAST_STACK = 8 << 10, MAX_REACH = 16 << 20 };

extern void *__libc_stack_end;

static uintptr_t page_of(uintptr_t address)
{
    return address & ~(uintptr_t)(MEMORY_PAGE - 1);
}

void bounds_start(struct bounds *bounds)
{
    /* glibc puts a thread's descriptor at the top of its stack, except for the first thread's. */
    uintptr_t here = (uintptr_t)__builtin_frame_address(0), top = pthread_self();
    if (top < here)
        top = (uintptr_t)__libc_stack_end;
    *bounds = (struct bounds){.own = {top - here < LEAST_STACK ? page_of(here) : top, top}};
}

static bool covers(const struct span *span, uintptr_t address)
{
    return address >= span->start && address < span->end;
}

struct span *bounds_around(struct bounds *bounds, uintptr_t sp)
{
    if (covers(&bounds->own, sp))
        return &bounds->own;
    if (covers(&bounds->other, sp))
        return &bounds->other;
    uintptr_t page = page_of(sp), gap = bounds->own.start - page;
    if (gap < MAX_REACH && memory_is_readable((void *)page, gap, false)) {
        bounds->own.start = page;
        return &bounds->own;
    }
    bounds->other = (struct span){page, page + MEMORY_PAGE};
    return &bounds->other;
}

bool bounds_extend(struct span *span, uintptr_t address)
{
    uintptr_t end = page_of(address) + MEMORY_PAGE, gap = end - span->end;
    /* Under a seccomp filter the unwind tables have to be trusted. */
    if (address < span->start || gap > MAX_REACH ||
        !memory_is_readable((void *)span->end, gap, true))
        return false;
    span->end = end;
    return true;
}
