/* The verdict of `check` for a job summary or a pull request. Users' text goes only into code spans
 * and blocks, where it can be no markup, link or mention. */
#pragma once

#include <stdio.h>

#include "analysis/verdict.h"

void markdown_write(FILE *file, const struct verdict *verdict);
