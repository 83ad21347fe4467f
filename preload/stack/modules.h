/* The program and its libraries, each defined in the log when first met. */
#pragma once

#include "log/writer.h"

struct module_place {
    uint32_t id; /* 0: in no module */
    uintptr_t bias, start, end;
};

/* Changes whenever a module is unloaded, since its addresses may come to mean something else. */
extern HIDDEN uint32_t modules_epoch;

struct module_place modules_locate(struct log_writer *writer, uintptr_t address);

/* Forgets those that are no longer loaded, and any that holds the address `leaving`. It calls
 * `gone` with each one's addresses. */
void modules_prune(uintptr_t leaving, void (*gone)(uintptr_t start, uintptr_t end));
