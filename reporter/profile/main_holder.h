/* The place that is most to blame for a lock's waits. */
#pragma once

#include "profile/rows.h"

/* Holders that differ only in their callers are one place to a reader. */
struct main_holder {
    const struct holder *holder; /* the worst of them; NULL if nobody was blamed */
    uint64_t blamed_ns;
    uint64_t caused_ns;
};

struct main_holder lock_main_holder(const struct lock *lock);
/* Where it took the lock, or failing that where it was seen with it. */
const struct stack *holder_place(const struct holder *holder);
