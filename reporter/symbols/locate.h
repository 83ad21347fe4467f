/* Finds the files that describe a recorded module, and proves each to be of that very build.
 * It looks on this machine only. */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/symbols.h"

struct search_path {
    char **debug_dirs; /* the user's, then the system's */
    char *sysroot;     /* or NULL */
};

void search_path_init(struct search_path *search, const char *const *debug_dirs,
                      const char *sysroot);
void search_path_clear(struct search_path *search);

/* Any of the files can be NULL, or the same as another. */
struct module_files {
    struct elf_file *binary; /* has the code and the exported names */
    struct elf_file *names;  /* has the full symbol table */
    struct elf_file *dwarf;
    struct elf_file *shared_dwarf; /* what dwz moved out of `dwarf` */

    /* Only when there is no file at all. */
    enum symbols_state failure;
    char *problem;
};

void module_files_locate(struct module_files *files, const struct search_path *search,
                         const struct symbols_identity *identity);
void module_files_clear(struct module_files *files);
