#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A log can name any path, and merely opening a device or a FIFO can act or hang. */
static int open_regular(const char *path, struct stat *status)
{
    if (stat(path, status) != 0)
        return -1;
    if (!S_ISREG(status->st_mode)) {
        errno = ENOEXEC;
        return -1;
    }
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

struct elf_file *elf_file_open(const char *path)
{
    struct stat status;
    int fd = open_regular(path, &status);
    if (fd < 0)
        return NULL;

    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool usable =
        fstat(fd, &status) == 0 && elf_kind(elf) == ELF_K_ELF && elf_cntl(elf, ELF_C_FDREAD) == 0;
    close(fd);
    if (!usable) {
        elf_end(elf);
        errno = ENOEXEC;
        return NULL;
    }
    struct elf_file *file = g_rc_box_new(struct elf_file);
    *file = (struct elf_file){.elf = elf, .path = g_strdup(path), .status = status};
    return file;
}

struct elf_file *elf_file_ref(struct elf_file *file)
{
    return g_rc_box_acquire(file);
}

static void clear_file(void *data)
{
    struct elf_file *file = data;
    elf_end(file->elf);
    g_slist_free_full(file->buffers, free);
    g_free(file->path);
}

void elf_file_unref(struct elf_file *file)
{
    if (file)
        g_rc_box_release_full(file, clear_file);
}

const char *elf_file_section_name(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(file->elf, &names) != 0 || !gelf_getshdr(section, header))
        return NULL;
    return elf_strptr(file->elf, names, header->sh_name);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        const char *own = elf_file_section_name(file, section, &header);
        if (own && strcmp(own, name) == 0 && header.sh_type != SHT_NOBITS)
            return section;
    }
    return NULL;
}

Elf_Scn *elf_file_section_of_type(const struct elf_file *file, GElf_Word type)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return section;
    }
    return NULL;
}

bool elf_file_has_build_id(const struct elf_file *file, const void *id, size_t size)
{
    const void *own;
    return size > 0 && dwelf_elf_gnu_build_id(file->elf, &own) == (ssize_t)size &&
           memcmp(own, id, size) == 0;
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    return elf_file_section(file, ".debug_info") || elf_file_section(file, ".zdebug_info");
}
