/* The summary, and the pieces of it that other commands print. */
#pragma once

#include "output/terminal.h"
#include "profile/profile.h"

/* A frame a line, at most `max_frames` of them, less the runtime's and inner lock wrappers. */
void text_print_stack(const struct terminal *terminal, const struct stack *stack, int indent,
                      uint32_t max_frames);
/* Its severity and kind, sentence, evidence and fix, then an empty line. */
void text_print_finding(const struct terminal *terminal, const struct finding *finding);
enum { TEXT_DEFAULT_TOP = 5 };
/* `top` limits the warnings, and the rows of each table. */
void text_print_summary(const struct terminal *terminal, const struct profile *profile,
                        uint64_t top);
