/* A binary, with the frames found in it so far. All processes and runs that loaded it share one. */
#pragma once

#include "load/loader.h"

struct known_module {
    struct symbols_module *symbols;
    const char *name;   /* the file's base name */
    GHashTable *frames; /* return address -> struct stack */
    bool checked;       /* whether a problem with the file has been reported */
};

/* From a LOG_MODULE. */
struct known_module *known_module_get(struct loader *loader, const struct record *record);
void known_module_free(struct known_module *module);

/* The frames of one return address: several if calls were inlined. `module` may be NULL. */
const struct stack *known_module_frames(struct profile *profile, struct known_module *module,
                                        uint64_t address);

/* The variable at `address` and how far into it that is, or NULL. */
const char *known_module_variable(struct profile *profile, struct known_module *module,
                                  uint64_t address, uint64_t *offset);
