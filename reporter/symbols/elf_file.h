/* One ELF file, mapped. It keeps no descriptor, since a run can name thousands of files. */
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

typedef struct elf_file {
    Elf *elf;
    char *path;
    struct stat status;
    GSList *buffers; /* that libelf points into, freed with the file */
} ElfFile;

/* NULL with errno set on failure: ENOEXEC if it is not a regular file in ELF format. */
struct elf_file *elf_file_open(const char *path);
struct elf_file *elf_file_ref(struct elf_file *file);
/* Accepts NULL. */
void elf_file_unref(struct elf_file *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_unref)

/* Also fills in `header`. NULL if either is damaged. */
const char *elf_file_section_name(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header);
/* NULL if there is none, or if its contents were stripped. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name);
Elf_Scn *elf_file_section_of_type(const struct elf_file *file, GElf_Word type);

bool elf_file_has_build_id(const struct elf_file *file, const void *id, size_t size);
bool elf_file_has_dwarf(const struct elf_file *file);
