/* Gives a lock its name and its id, and so its row. */
#pragma once

#include "load/known_module.h"

struct lock_origin {
    enum lock_kind kind;
    bool robust;
    bool initialised;
    struct known_module *module; /* of a global lock, else NULL */
    uint64_t address;            /* in the module */
    const char *name;            /* a file lock's path, or NULL */
    const struct stack *stack;   /* what created or first took it */
};

struct lock *lock_names_row(struct loader *loader, const struct lock_origin *origin);
