#include "symbols/sections.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <zstd.h>

#include "symbols/parallel.h"

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

/* The most that deflate can do. A section that claims more is damaged. */
enum { MAX_RATIO = 1032 };
/* Up to this, the size that a section claims is believed enough to back it with memory. */
enum { USUAL_RATIO = 16 };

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

struct packed {
    Elf_Scn *section;
    Elf_Data *data;
    GElf_Chdr header;
    size_t header_size;
    void *bytes;
    bool is_inflated;
};

static bool read_packed(struct elf_file *file, Elf_Scn *section, struct packed *packed)
{
    *packed = (struct packed){.section = section,
                              .data = elf_getdata(section, NULL),
                              .header_size = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT)};
    return packed->data && gelf_getchdr(section, &packed->header) &&
           packed->header.ch_size / MAX_RATIO <= packed->data->d_size &&
           (packed->bytes = allocate(packed->header.ch_size));
}

/* Each section is two tasks: the second takes page faults off the first. Neither may call libelf.
 */
static void inflate_section(void *sections, size_t task, size_t worker)
{
    (void)worker;
    struct packed *packed = (struct packed *)sections + task / 2;
    if (task % 2 == 0)
        packed->is_inflated = inflate_bytes(
            packed->header.ch_type, (char *)packed->data->d_buf + packed->header_size,
            packed->data->d_size - packed->header_size, packed->bytes, packed->header.ch_size);
    else if (packed->header.ch_size / USUAL_RATIO <= packed->data->d_size)
        madvise(packed->bytes, packed->header.ch_size, MADV_POPULATE_WRITE);
}

/* Unless it is inflated, the section is left out. These changes are to libelf's copy of its header.
 */
static void replace(struct elf_file *file, const struct packed *packed)
{
    GElf_Shdr header;
    gelf_getshdr(packed->section, &header);
    header.sh_type = packed->is_inflated ? header.sh_type : SHT_NOBITS;
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    gelf_update_shdr(packed->section, &header);
    if (!packed->is_inflated) {
        free(packed->bytes);
        return;
    }
    file->buffers = g_slist_prepend(file->buffers, packed->bytes);
    packed->data->d_buf = packed->bytes;
    packed->data->d_size = packed->header.ch_size;
    packed->data->d_type = ELF_T_BYTE;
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
    g_autoptr(GArray) needed = g_array_new(FALSE, FALSE, sizeof(struct packed));
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        const char *name = elf_file_section_name(file, section, &header);
        if (!name || !g_str_has_prefix(name, ".debug_") || !(header.sh_flags & SHF_COMPRESSED))
            continue;
        struct packed packed = {.section = section};
        if (is_needed(name) && read_packed(file, section, &packed))
            g_array_append_val(needed, packed);
        else
            replace(file, &packed);
    }
    parallel_run(2 * (size_t)needed->len, inflate_section, needed->data);
    for (guint i = 0; i < needed->len; i++)
        replace(file, &g_array_index(needed, struct packed, i));
}
