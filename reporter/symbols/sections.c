#include "symbols/sections.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <zstd.h>

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* The most that deflate can do. A section that claims more is damaged. */
enum { MAX_RATIO = 1032 };

/* With small pages, a third of the time to inflate goes on page faults. NULL if it is too large. */
static void *allocate(size_t size)
{
    enum { HUGE_PAGE = 2 << 20 };
    void *bytes;
    if (posix_memalign(&bytes, HUGE_PAGE, size) != 0)
        return NULL;
    madvise(bytes, size - size % HUGE_PAGE, MADV_HUGEPAGE);
    return bytes;
}

static bool inflate_bytes(GElf_Word method, const void *packed, size_t packed_size, void *bytes,
                          size_t size)
{
    if (method == ELFCOMPRESS_ZSTD)
        return ZSTD_decompress(bytes, size, packed, packed_size) == size;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool done = method == ELFCOMPRESS_ZLIB && inflater &&
                libdeflate_zlib_decompress(inflater, packed, packed_size, bytes, size, NULL) ==
                    LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return done;
}

static bool inflate_section(struct elf_file *file, Elf_Scn *section)
{
    GElf_Chdr header;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !gelf_getchdr(section, &header) || header.ch_size / MAX_RATIO > data->d_size)
        return false;
    size_t header_size = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
    void *bytes = allocate(header.ch_size);
    if (!bytes || !inflate_bytes(header.ch_type, (char *)data->d_buf + header_size,
                                 data->d_size - header_size, bytes, header.ch_size)) {
        free(bytes);
        return false;
    }
    file->buffers = g_slist_prepend(file->buffers, bytes);
    data->d_buf = bytes;
    data->d_size = header.ch_size;
    data->d_type = ELF_T_BYTE;
    return true;
}

static bool is_needed(const char *name)
{
    static const char *const needed[] = {
        ".debug_info",     ".debug_abbrev",      ".debug_line", ".debug_line_str",
        ".debug_str",      ".debug_str_offsets", ".debug_addr", ".debug_ranges",
        ".debug_rnglists", ".debug_types",       NULL};
    return g_strv_contains(needed, name);
}

void sections_prepare(struct elf_file *file)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        const char *name = elf_file_section_name(file, section, &header);
        if (!name || !g_str_has_prefix(name, ".debug_") || !(header.sh_flags & SHF_COMPRESSED))
            continue;
        /* These changes are to libelf's copy of the header. */
        if (!is_needed(name) || !inflate_section(file, section))
            header.sh_type = SHT_NOBITS;
        header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
        gelf_update_shdr(section, &header);
    }
}
