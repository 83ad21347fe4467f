/* A condition wait: a block that lets go of a mutex, and may then have to wait to get it back.
 * Both are called outside the recorder. */
#pragma once

#include "record/block.h"

void condition_begin(struct block *block, enum call call, uintptr_t condition,
                     struct lock_name mutex, unsigned flags, struct caller caller);
void condition_end(struct block *block, bool gave_up);
