#include "load/known_module.h"

struct known_module *known_module_get(struct loader *loader, const struct record *record)
{
    g_autofree char *path = g_strndup(record->texts[0].bytes, record->texts[0].size);
    struct symbols_identity identity = {
        .path = path,
        .build_id = (const uint8_t *)record->texts[1].bytes,
        .build_id_size = record->texts[1].size,
        .file_size = record->module.file_size,
        .file_mtime_s = record->module.file_mtime_s,
    };
    struct symbols_module *symbols = symbols_module(loader->symbols, &identity);
    struct known_module *module = g_hash_table_lookup(loader->modules, symbols);
    if (module)
        return module;
    g_autofree char *name = g_path_get_basename(path);
    module = g_new0(struct known_module, 1);
    module->symbols = symbols;
    module->name = profile_intern(loader->profile, name);
    module->frames = loader_new_table(NULL);
    g_hash_table_insert(loader->modules, symbols, module);
    return module;
}

void known_module_free(struct known_module *module)
{
    g_hash_table_unref(module->frames);
    g_free(module);
}

static void warn_of_problem(struct profile *profile, struct known_module *module)
{
    const char *problem = module->checked ? NULL : symbols_module_problem(module->symbols);
    if (problem)
        profile_warn(profile, "%s", problem);
    module->checked = true;
}

static const struct stack *look_up(struct profile *profile, struct known_module *module,
                                   uint64_t address)
{
    warn_of_problem(profile, module);
    size_t count;
    const struct symbols_frame *found = symbols_frames(module->symbols, address, &count);
    g_autofree const struct frame **frames = g_new(const struct frame *, count);
    for (size_t i = 0; i < count; i++)
        frames[i] = profile_frame(profile, &(struct frame){.function = found[i].function,
                                                           .file = found[i].file,
                                                           .path = found[i].path,
                                                           .module = module->name,
                                                           .offset = address,
                                                           .line = found[i].line,
                                                           .inlined = found[i].inlined});
    return profile_stack(profile, frames, count);
}

const struct stack *known_module_frames(struct profile *profile, struct known_module *module,
                                        uint64_t address)
{
    if (!module) {
        const struct frame *frame = profile_frame(profile, &(struct frame){.offset = address});
        return profile_stack(profile, &frame, 1);
    }
    const struct stack *frames = g_hash_table_lookup(module->frames, GSIZE_TO_POINTER(address));
    if (!frames) {
        frames = look_up(profile, module, address);
        g_hash_table_insert(module->frames, GSIZE_TO_POINTER(address), (void *)frames);
    }
    return frames;
}

const char *known_module_variable(struct profile *profile, struct known_module *module,
                                  uint64_t address, uint64_t *offset)
{
    warn_of_problem(profile, module);
    return symbols_variable(module->symbols, address, offset);
}
