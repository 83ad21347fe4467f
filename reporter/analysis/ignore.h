/* Matches the entries of an ignore file against what `check` judges. */
#pragma once

#include "analysis/verdict.h"
#include "load/ignore_file.h"

/* Marks the items that `entries` match, and notes each entry that matches none. The sentences
 * belong to `profile`. */
void ignore_apply(struct verdict *verdict, struct profile *profile, const GPtrArray *entries);
