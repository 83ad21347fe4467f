/* What the kernel says is mapped at an address. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct mapping {
    uint64_t start, end, offset, device, inode;
    bool shared;
};

/* Goes through them in order of address until `visit` returns true, and returns whether it did. */
bool maps_visit(bool (*visit)(const struct mapping *, const void *), const void *context,
                struct mapping *mapping, char *path, size_t path_size);

/* `path` may be NULL with a `path_size` of 0. Slow: it reads /proc. */
bool maps_find(uintptr_t address, struct mapping *mapping, char *path, size_t path_size);
