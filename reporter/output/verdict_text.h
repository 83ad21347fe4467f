/* The verdict of `check` for a job's log. */
#pragma once

#include "analysis/verdict.h"
#include "output/terminal.h"

/* `top` limits the items shown of each outcome. */
void verdict_text_print(const struct terminal *terminal, const struct verdict *verdict,
                        uint64_t top);

/* An item's sentence, stacks and advice as plain lines. Free it. */
char *verdict_text_details(const struct verdict_item *item);
/* `text` on one line of bounded length, with control characters as escapes. Free it. */
char *verdict_text_line(const char *text);
