/* The blocks that the JDK's native methods make through libc's hooks: sockets, files, lookups. */
#pragma once

#include "record/block.h"

/* For struct runtime. */
void system_calls_end(struct block *block, uint64_t end_ns, bool counts);
void system_calls_note_refusal(const struct block *block);
