/* Static variables that share a name, such as a `lock` in each of two files. */
#pragma once

#include <gelf.h>
#include <glib.h>

/* By address, a label for each: its source file, and a number for the second or later in one file.
 * The caller frees the table. */
GHashTable *namesakes_find(Elf *elf, Elf_Data *symbols, size_t strings);
