/* Whom one of glibc's mutexes or read-write locks takes for its holder. A hold can end with no call
 * that the hooks see: the lock is initialised again, overwritten, freed, or unlocked inside libc.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct claim {
    const void *lock;
    uint32_t tid;
    bool to_read;
    bool is_mapped; /* the host is passing it right now; otherwise only the kernel may read it */
};

/* False where it cannot be told. */
bool owner_denies(struct claim claim);
