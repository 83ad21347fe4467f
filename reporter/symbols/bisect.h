/* A binary search for a place among sorted items, which neither libc nor GLib has. */
#pragma once

#include <stddef.h>

/* How many of `count` items come before the place. `is_before` says so of the item at `index`. */
#define BISECT(count, index, is_before)                    \
    ({                                                     \
        size_t bisect_low = 0, bisect_high = (count);      \
        while (bisect_low < bisect_high) {                 \
            size_t index = (bisect_low + bisect_high) / 2; \
            if (is_before)                                 \
                bisect_low = (index) + 1;                  \
            else                                           \
                bisect_high = index;                       \
        }                                                  \
        bisect_low;                                        \
    })
