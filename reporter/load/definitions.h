/* One process's modules, stacks, texts and origins. Each is given its names when first used. */
#pragma once

#include "load/loader.h"

struct definitions *definitions_new(struct process_loader *loader);
void definitions_free(struct definitions *definitions);

/* Takes one of RECORDS_OF_DEFINITIONS. An id keeps its first definition. */
void definitions_add(struct definitions *definitions, const struct record *record);
/* After the last of them. */
void definitions_complete(struct definitions *definitions);

/* Without a definition these give no_stack and NULL. */
const struct stack *definitions_stack(struct definitions *definitions, uint64_t id);
const char *definitions_text(struct definitions *definitions, uint64_t id);

/* The row of a lock; `key` is 0 if only its origin is known. Each process has its own origin for a
 * shared lock, so the first to use the key names it, and the others' origins follow. */
struct lock *definitions_lock(struct definitions *definitions, uint64_t key, uint64_t origin);
/* Whether an earlier process of the run has the same lock, or the same locked file. Ask once. */
bool definitions_is_inherited(struct definitions *definitions, uint64_t origin);

/* The stack of one return address, as the process saw it. */
const struct stack *definitions_stack_at(struct definitions *definitions, uint64_t address);

/* NULL if there is none. */
const struct record_origin *definitions_origin(struct definitions *definitions, uint64_t id);
