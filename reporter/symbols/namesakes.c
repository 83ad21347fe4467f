#include "symbols/namesakes.h"

#include <limits.h>
#include <string.h>

struct variable {
    uint64_t address;
    char *name;
    const char *file; /* NULL unless it is static */
};

static void variable_clear(struct variable *variable)
{
    g_free(variable->name);
}

/* In a symbol table, each source file's name comes before its local symbols. */
static GArray *list_variables(Elf *elf, Elf_Data *symbols, size_t strings)
{
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(struct variable));
    g_array_set_clear_func(variables, (GDestroyNotify)variable_clear);
    const char *file = NULL;
    GElf_Sym symbol;
    for (int i = 0; i < INT_MAX && gelf_getsym(symbols, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        const char *name = type == STT_FILE || type == STT_OBJECT
                               ? elf_strptr(elf, strings, symbol.st_name)
                               : NULL;
        if (name && type == STT_FILE) {
            file = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
        } else if (name && symbol.st_shndx != SHN_UNDEF) {
            /* GCC numbers the static variables of functions: "lock.3". */
            const char *dot = strchr(name, '.');
            size_t length = dot && g_ascii_isdigit(dot[1]) ? (size_t)(dot - name) : strlen(name);
            struct variable variable = {symbol.st_value, g_strndup(name, length),
                                        GELF_ST_BIND(symbol.st_info) == STB_LOCAL ? file : NULL};
            g_array_append_val(variables, variable);
        }
    }
    return variables;
}

static guint count_up(GHashTable *counts, char *key)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
    g_hash_table_insert(counts, key, GUINT_TO_POINTER(count));
    return count;
}

GHashTable *namesakes_find(Elf *elf, Elf_Data *symbols, size_t strings)
{
    g_autoptr(GArray) variables = list_variables(elf, symbols, strings);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) by_file = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < variables->len; i++)
        count_up(by_name, g_array_index(variables, struct variable, i).name);

    GHashTable *labels = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < variables->len; i++) {
        const struct variable *variable = &g_array_index(variables, struct variable, i);
        if (!variable->file || !*variable->file ||
            GPOINTER_TO_UINT(g_hash_table_lookup(by_name, variable->name)) < 2)
            continue;
        guint number = count_up(by_file, g_strconcat(variable->file, "/", variable->name, NULL));
        g_hash_table_insert(labels, GSIZE_TO_POINTER(variable->address),
                            number > 1 ? g_strdup_printf("%s #%u", variable->file, number)
                                       : g_strdup(variable->file));
    }
    return labels;
}
