/* The result of `diff` for people. */
#pragma once

#include "analysis/comparison.h"
#include "output/terminal.h"

/* `top` limits the rows shown of each kind of change. */
void comparison_text_print(const struct terminal *terminal, const struct comparison *comparison,
                           uint64_t top);
