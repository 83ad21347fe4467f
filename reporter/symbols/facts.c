#include "symbols/facts.h"

#include <link.h>
#include <string.h>

#include "symbols/symbols.h"

/* The reporter's own ELF header, from the linker. The shim is built for the same machine. */
extern const ElfW(Ehdr) __ehdr_start;

struct dynamic {
    Elf_Data *entries; /* NULL, and so empty, in a static program */
    size_t strings;
};

static struct dynamic dynamic_of(const struct elf_file *file)
{
    Elf_Scn *section = elf_file_section_of_type(file, SHT_DYNAMIC);
    GElf_Shdr header;
    if (!section || !gelf_getshdr(section, &header))
        return (struct dynamic){0};
    return (struct dynamic){elf_getdata(section, NULL), header.sh_link};
}

static const char *dynamic_name(const struct elf_file *file, GElf_Sxword tag, const char *prefix)
{
    struct dynamic dynamic = dynamic_of(file);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(dynamic.entries, i, &entry); i++) {
        const char *name =
            entry.d_tag == tag ? elf_strptr(file->elf, dynamic.strings, entry.d_un.d_val) : NULL;
        if (name && g_str_has_prefix(name, prefix))
            return name;
    }
    return NULL;
}

static bool is_marked_pie(const struct elf_file *file)
{
    struct dynamic dynamic = dynamic_of(file);
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(dynamic.entries, i, &entry); i++) {
        if (entry.d_tag == DT_FLAGS_1)
            return entry.d_un.d_val & DF_1_PIE;
    }
    return false;
}

static bool has_interpreter(const struct elf_file *file)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

/* Its standard library's messages survive stripping. */
static bool is_rust(const struct elf_file *file)
{
    static const char source[] = "library/std/src/", variable[] = "RUST_BACKTRACE";
    Elf_Data *data = elf_rawdata(elf_file_section(file, ".rodata"), NULL);
    return data && data->d_buf && memmem(data->d_buf, data->d_size, source, strlen(source)) &&
           memmem(data->d_buf, data->d_size, variable, strlen(variable));
}

unsigned facts_of(const struct elf_file *file)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(file->elf, &header))
        return 0;
    unsigned facts = 0;
    if (elf_file_section(file, ".go.buildinfo") || elf_file_section(file, ".note.go.buildid"))
        facts |= SYMBOLS_IS_GO;
    if (is_rust(file))
        facts |= SYMBOLS_IS_RUST;
    if (!has_interpreter(file) && (header.e_type == ET_EXEC || is_marked_pie(file)))
        facts |= SYMBOLS_IS_STATIC;
    if (dynamic_name(file, DT_NEEDED, "libgomp") || dynamic_name(file, DT_SONAME, "libgomp"))
        facts |= SYMBOLS_NEEDS_LIBGOMP;
    if (header.e_machine != __ehdr_start.e_machine ||
        header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS])
        facts |= SYMBOLS_IS_FOREIGN;
    if (dynamic_name(file, DT_NEEDED, "libasan.so") ||
        dynamic_name(file, DT_NEEDED, "libclang_rt.asan"))
        facts |= SYMBOLS_NEEDS_ASAN;
    return facts;
}

unsigned symbols_file_facts(const char *path)
{
    g_autoptr(ElfFile) file = elf_file_open(path);
    return file ? facts_of(file) : 0;
}

char *symbols_file_needed(const char *path, const char *prefix)
{
    g_autoptr(ElfFile) file = elf_file_open(path);
    return file ? g_strdup(dynamic_name(file, DT_NEEDED, prefix)) : NULL;
}
