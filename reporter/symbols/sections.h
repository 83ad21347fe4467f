/* Readies a file's debug sections for libdw, which would inflate them all, with zlib. Leaving out
 * those that are never read, and inflating the rest here, is several times faster. */
#pragma once

#include "symbols/elf_file.h"

/* The inflated contents last as long as `file`. */
void sections_prepare(struct elf_file *file);
