/* The blocks that the JDK's native methods make through libc's hooks: sockets, files, lookups. */
#pragma once

#include "record/block.h"

/* The `end_block` of struct runtime. */
void system_calls_end(const struct block *block, uint64_t end_ns, bool counts);
