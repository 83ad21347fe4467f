/* The verdict of `check` as JUnit XML: a test case for each item. */
#pragma once

#include <stdio.h>

#include "analysis/verdict.h"

void junit_write(FILE *file, const struct verdict *verdict);
