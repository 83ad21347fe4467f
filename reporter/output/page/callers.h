/* Tells apart a table's rows that block in the same place. */
#pragma once

#include <glib.h>

#include "profile/stack.h"

/* The nearest callers at which `stack` parts from others of `stacks` that have its place, as
 * "inner ‹ outer". NULL if there are none. */
char *telling_callers(const struct stack *stack, const GPtrArray *stacks);
