#include "symbols/table.h"

#include <limits.h>
#include <string.h>

#include "symbols/namesakes.h"
#include "symbols/ranges.h"

struct table {
    Elf *elf;
    Elf_Data *symbols;
    size_t strings;
    GArray *ranges;        /* of indexes into `symbols` */
    GHashTable *namesakes; /* address -> what tells it from the others; NULL until it is needed */
};

static bool is_of_kind(const GElf_Sym *symbol, enum table_kind kind)
{
    if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS || symbol->st_name == 0)
        return false;
    int type = GELF_ST_TYPE(symbol->st_info);
    return kind == TABLE_VARIABLES ? type == STT_OBJECT : type == STT_FUNC;
}

static void read_symbols(struct table *table, const struct elf_file *file, enum table_kind kind)
{
    Elf_Scn *section = elf_file_section_of_type(file, SHT_SYMTAB);
    if (!section)
        section = elf_file_section_of_type(file, SHT_DYNSYM);
    GElf_Shdr header;
    if (!section || !gelf_getshdr(section, &header))
        return;
    table->elf = file->elf;
    table->symbols = elf_getdata(section, NULL);
    table->strings = header.sh_link;

    GElf_Sym symbol;
    for (int i = 0; i < INT_MAX && gelf_getsym(table->symbols, i, &symbol); i++) {
        if (is_of_kind(&symbol, kind))
            ranges_add(table->ranges, symbol.st_value, symbol.st_value + symbol.st_size, i);
    }
    ranges_sort(table->ranges);
}

struct table *table_new(const struct elf_file *file, enum table_kind kind)
{
    struct table *table = g_new0(struct table, 1);
    table->ranges = ranges_new();
    if (file)
        read_symbols(table, file, kind);
    return table;
}

void table_free(struct table *table)
{
    g_array_unref(table->ranges);
    g_clear_pointer(&table->namesakes, g_hash_table_unref);
    g_free(table);
}

struct alias {
    const char *name;
    bool local;
};

static struct alias alias_at(const struct table *table, const struct range *range)
{
    GElf_Sym symbol;
    gelf_getsym(table->symbols, (int)range->value, &symbol);
    return (struct alias){.name = elf_strptr(table->elf, table->strings, symbol.st_name),
                          .local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL};
}

/* The name that callers use: `write`, not `__write` or `__GI___libc_write`. The table's order plays
 * no part, so that a name is the same with and without a debug file. */
static bool is_better_alias(struct alias a, struct alias b)
{
    if (!a.name || !b.name)
        return a.name != NULL;
    if (a.local != b.local)
        return b.local;
    size_t a_underscores = strspn(a.name, "_"), b_underscores = strspn(b.name, "_");
    if (a_underscores != b_underscores)
        return a_underscores < b_underscores;
    size_t a_size = strcspn(a.name, "@"), b_size = strcspn(b.name, "@");
    return a_size != b_size ? a_size < b_size : strcmp(a.name, b.name) < 0;
}

const char *table_find(const struct table *table, uint64_t address, uint64_t *offset)
{
    const struct range *range = ranges_find(table->ranges, address);
    if (!range)
        return NULL;
    uint64_t start = range->start;
    struct alias best = {0};
    for (; range && range->start == start;
         range = ranges_find_before(table->ranges, range, address)) {
        struct alias alias = alias_at(table, range);
        if (is_better_alias(alias, best))
            best = alias;
    }
    *offset = address - start;
    return best.name;
}

const char *table_namesake_label(struct table *table, uint64_t start)
{
    if (!table->namesakes)
        table->namesakes = namesakes_find(table->elf, table->symbols, table->strings);
    return g_hash_table_lookup(table->namesakes, GSIZE_TO_POINTER(start));
}
