/* Which stack memory a walk may read. Unwind tables can be wrong, and a fiber's stack can end in
 * anything, so a read past what is known goes to the kernel first. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct span {
    uintptr_t start, end;
};

struct bounds {
    struct span own;   /* the part of the thread's stack that it has been seen to use */
    struct span other; /* of the fiber or signal stack that it was on last */
};

/* On the thread that will own them. */
void bounds_start(struct bounds *bounds);

/* The readable memory around `sp`, which is in use and so readable itself. */
struct span *bounds_around(struct bounds *bounds, uintptr_t sp);

/* Makes `span` cover the word at `address` if all between can be read. */
bool bounds_extend(struct span *span, uintptr_t address);
