/* The tables of the summary. Each prints at most `top` rows, and nothing if it has none. */
#pragma once

#include "output/terminal.h"
#include "profile/profile.h"

void summary_print_pins(const struct terminal *terminal, const struct profile *profile,
                        uint64_t top);
void summary_print_locks(const struct terminal *terminal, const struct profile *profile,
                         uint64_t top);
void summary_print_blocks(const struct terminal *terminal, const struct profile *profile,
                          uint64_t top);
