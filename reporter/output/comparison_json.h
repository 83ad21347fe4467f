/* The result of `diff --json`. docs/ci.md describes it. */
#pragma once

#include <stdio.h>

#include "analysis/comparison.h"

void comparison_json_write(FILE *file, const struct comparison *comparison);
