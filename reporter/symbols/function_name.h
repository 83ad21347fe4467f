/* The full name of a function that only the debug information knows, such as an inlined one. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

#include "symbols/names.h"

struct function_names *function_names_new(struct names *names);
void function_names_free(struct function_names *functions);

/* NULL if it has none. `scoped` says that its language has namespaces. */
const char *function_name(struct function_names *functions, Dwarf_Die *function, bool scoped);
