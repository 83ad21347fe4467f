/* The functions that the hooks stand in front of. Each use of REAL adds a row to one table, which
 * is resolved all at once: a later dlsym would wipe the host's dlerror. */
#pragma once

#include <stddef.h>

#include "host/compiler.h"

struct real_function {
    void *address;
    const char *name;
    const char *version; /* NULL for the default */
};

void real_resolve_all(void);

#define REAL_ROW(name, version)                                                                    \
    ({                                                                                             \
        static struct real_function row                                                            \
            __attribute__((section("real_functions"), used, aligned(8))) = {NULL, #name, version}; \
        &row;                                                                                      \
    })

INLINE void *real_address(struct real_function *function)
{
    if (UNLIKELY(!LOAD(function->address)))
        real_resolve_all();
    return LOAD(function->address);
}

#define REAL_VERSION(name, version) ((__typeof__(&name))real_address(REAL_ROW(name, version)))
#define REAL(name) REAL_VERSION(name, NULL)
/* For hot paths, which only a thread that is being recorded can reach. */
#define REAL_RESOLVED(name) ((__typeof__(&name))LOAD(REAL_ROW(name, NULL)->address))
