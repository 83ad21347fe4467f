#include "symbols/symbols.h"

#include <inttypes.h>

#include "symbols/debug_info.h"
#include "symbols/facts.h"
#include "symbols/locate.h"
#include "symbols/names.h"
#include "symbols/table.h"

struct symbols {
    struct search_path search;
    struct names names;
    GHashTable *modules; /* by identity_key */
};

/* Each part is filled in when it is first needed. */
struct symbols_module {
    struct symbols *symbols;
    struct symbols_identity identity;
    bool located, dwarf_opened, facts_read;
    struct module_files files;
    struct debug_info *debug_info;
    struct table *tables[2]; /* by enum table_kind */
    unsigned facts;
    GHashTable *frames;   /* a GArray of struct symbols_frame, by return address */
    GHashTable *expected; /* addresses that are yet to be read ahead */
};

static void free_module(void *data)
{
    struct symbols_module *module = data;
    g_hash_table_unref(module->frames);
    g_hash_table_unref(module->expected);
    g_clear_pointer(&module->tables[TABLE_FUNCTIONS], table_free);
    g_clear_pointer(&module->tables[TABLE_VARIABLES], table_free);
    g_clear_pointer(&module->debug_info, debug_info_free);
    module_files_clear(&module->files);
    g_free((void *)module->identity.path);
    g_free((void *)module->identity.build_id);
    g_free(module);
}

struct symbols *symbols_new(const char *const *debug_dirs, const char *sysroot)
{
    struct symbols *symbols = g_new(struct symbols, 1);
    search_path_init(&symbols->search, debug_dirs, sysroot);
    names_init(&symbols->names);
    symbols->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_module);
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    g_hash_table_unref(symbols->modules);
    names_clear(&symbols->names);
    search_path_clear(&symbols->search);
    g_free(symbols);
}

static char *identity_key(const struct symbols_identity *identity)
{
    if (identity->build_id_size == 0)
        return g_strdup_printf("%" PRIu64 ",%" PRIu64 " %s", identity->file_size,
                               identity->file_mtime_s, identity->path);
    g_autofree char *id = g_base64_encode(identity->build_id, identity->build_id_size);
    return g_strconcat(id, " ", identity->path, NULL);
}

struct symbols_module *symbols_module(struct symbols *symbols,
                                      const struct symbols_identity *identity)
{
    g_autofree char *key = identity_key(identity);
    struct symbols_module *module = g_hash_table_lookup(symbols->modules, key);
    if (module)
        return module;
    module = g_new0(struct symbols_module, 1);
    module->symbols = symbols;
    module->identity = *identity;
    module->identity.path = g_strdup(identity->path);
    module->identity.build_id = g_memdup2(identity->build_id, identity->build_id_size);
    module->frames = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    module->expected = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(symbols->modules, g_steal_pointer(&key), module);
    return module;
}

static struct module_files *files_of(struct symbols_module *module)
{
    if (!module->located)
        module_files_locate(&module->files, &module->symbols->search, &module->identity);
    module->located = true;
    return &module->files;
}

static struct debug_info *debug_info_of(struct symbols_module *module)
{
    struct module_files *files = files_of(module);
    if (!module->dwarf_opened && files->dwarf)
        module->debug_info =
            debug_info_new(files->dwarf, files->shared_dwarf, &module->symbols->names);
    module->dwarf_opened = true;
    return module->debug_info;
}

static const char *symbol_at(struct symbols_module *module, enum table_kind kind, uint64_t address,
                             uint64_t *offset)
{
    struct module_files *files = files_of(module);
    if (!module->tables[kind])
        module->tables[kind] = table_new(files->names ? files->names : files->binary, kind);
    return names_readable(&module->symbols->names,
                          table_find(module->tables[kind], address, offset));
}

enum symbols_state symbols_module_state(struct symbols_module *module)
{
    struct module_files *files = files_of(module);
    if (files->problem)
        return files->failure;
    if (debug_info_of(module))
        return SYMBOLS_FULL;
    return files->names ? SYMBOLS_NAMES_ONLY : SYMBOLS_STRIPPED;
}

const char *symbols_module_problem(struct symbols_module *module)
{
    return files_of(module)->problem;
}

unsigned symbols_module_facts(struct symbols_module *module)
{
    struct module_files *files = files_of(module);
    if (!module->facts_read && files->binary)
        module->facts = facts_of(files->binary);
    module->facts_read = true;
    return module->facts;
}

static GArray *look_up_frames(struct symbols_module *module, uint64_t address)
{
    GArray *frames = g_array_new(FALSE, TRUE, sizeof(struct symbols_frame));
    struct debug_info *info = debug_info_of(module);
    if (info && g_hash_table_size(module->expected))
        debug_info_read_ahead(info, module->expected);
    g_hash_table_remove_all(module->expected);
    if (info)
        debug_info_frames(info, address, frames);
    if (frames->len == 0)
        g_array_set_size(frames, 1);

    /* The symbol wins, so that a function has one name with and without debug information. */
    uint64_t offset;
    const char *symbol = symbol_at(module, TABLE_FUNCTIONS, address, &offset);
    if (symbol)
        g_array_index(frames, struct symbols_frame, frames->len - 1).function = symbol;
    return frames;
}

const struct symbols_frame *symbols_frames(struct symbols_module *module, uint64_t return_address,
                                           size_t *count)
{
    GArray *frames = g_hash_table_lookup(module->frames, GSIZE_TO_POINTER(return_address));
    if (!frames) {
        frames = look_up_frames(module, return_address - 1);
        g_hash_table_insert(module->frames, GSIZE_TO_POINTER(return_address), frames);
    }
    *count = frames->len;
    return &g_array_index(frames, struct symbols_frame, 0);
}

void symbols_expect(struct symbols_module *module, uint64_t return_address)
{
    if (!g_hash_table_contains(module->frames, GSIZE_TO_POINTER(return_address)))
        g_hash_table_add(module->expected, GSIZE_TO_POINTER(return_address - 1));
}

const char *symbols_variable(struct symbols_module *module, uint64_t address, uint64_t *offset)
{
    return symbol_at(module, TABLE_VARIABLES, address, offset);
}

const char *symbols_variable_label(struct symbols_module *module, uint64_t address)
{
    uint64_t offset;
    if (!symbols_variable(module, address, &offset))
        return NULL;
    return table_namesake_label(module->tables[TABLE_VARIABLES], address - offset);
}
