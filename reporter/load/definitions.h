/* One process's modules, stacks, texts and origins. Each is given its names when first used. */
#pragma once

#include "load/loader.h"

struct definitions *definitions_new(struct process_loader *loader);
void definitions_free(struct definitions *definitions);

/* Takes one of RECORDS_OF_DEFINITIONS. An id keeps its first definition. */
void definitions_add(struct definitions *definitions, const struct record *record);

/* Without a definition these give no_stack, NULL and a row for unknown locks. */
const struct stack *definitions_stack(struct definitions *definitions, uint64_t id);
const char *definitions_text(struct definitions *definitions, uint64_t id);
struct lock *definitions_lock(struct definitions *definitions, uint64_t origin);

/* The stack of one return address, as the process saw it. */
const struct stack *definitions_stack_at(struct definitions *definitions, uint64_t address);

/* NULL if there is none. */
const struct record_origin *definitions_origin(struct definitions *definitions, uint64_t id);
