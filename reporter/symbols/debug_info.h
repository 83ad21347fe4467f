/* Lines and inlined frames, from DWARF. Only the compile units that are asked about are read. */
#pragma once

#include <stdint.h>

#include "symbols/elf_file.h"
#include "symbols/names.h"

/* NULL if libdw cannot read it. `shared` can be NULL. The arguments must outlive the result. */
struct debug_info *debug_info_new(struct elf_file *file, struct elf_file *shared,
                                  struct names *names);
void debug_info_free(struct debug_info *info);

/* Reads the units of this set of addresses on several threads, ahead of the questions. */
void debug_info_read_ahead(struct debug_info *info, GHashTable *addresses);

/* Appends a struct symbols_frame for each function that is running at `address`, innermost first:
 * none if the address is not described. */
void debug_info_frames(struct debug_info *info, uint64_t address, GArray *frames);
