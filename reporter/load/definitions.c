#include "load/definitions.h"

#include <string.h>

#include "load/known_module.h"
#include "load/lock_names.h"

/* Each of a stack's addresses can be many inlined frames. */
enum { MAX_DEPTH = 8 * LOG_MAX_FRAMES, MAX_MODULES_SEARCHED = 4096 };

struct module {
    struct known_module *known;
    uint64_t id, bias, lowest, size;
};

struct stack_source {
    const struct stack *stack; /* NULL until it is used */
    uint32_t depth;
    bool is_java;
    struct record_frame frames[];
};

struct origin {
    struct record_origin record;
    struct lock *lock; /* NULL until it is used */
    bool inherited;
};

struct definitions {
    struct process_loader *loader;
    GHashTable *modules; /* id -> struct module */
    GPtrArray *module_list;
    GHashTable *stacks;  /* id -> struct stack_source */
    GHashTable *texts;   /* id -> the profile's string */
    GHashTable *methods; /* id -> struct record_method */
    GHashTable *origins; /* id -> struct origin */
    GHashTable *sites;   /* address -> struct stack */
    struct origin unknown_origin;
};

struct definitions *definitions_new(struct process_loader *loader)
{
    struct definitions *definitions = g_new0(struct definitions, 1);
    definitions->loader = loader;
    definitions->modules = loader_new_table(g_free);
    definitions->module_list = g_ptr_array_new();
    definitions->stacks = loader_new_table(g_free);
    definitions->texts = loader_new_table(NULL);
    definitions->methods = loader_new_table(g_free);
    definitions->origins = loader_new_table(g_free);
    definitions->sites = loader_new_table(NULL);
    return definitions;
}

void definitions_free(struct definitions *definitions)
{
    g_hash_table_unref(definitions->modules);
    g_ptr_array_unref(definitions->module_list);
    g_hash_table_unref(definitions->stacks);
    g_hash_table_unref(definitions->texts);
    g_hash_table_unref(definitions->methods);
    g_hash_table_unref(definitions->origins);
    g_hash_table_unref(definitions->sites);
    g_free(definitions);
}

static void *find(GHashTable *table, uint64_t id)
{
    return g_hash_table_lookup(table, GSIZE_TO_POINTER(id));
}

static void *new_module(struct definitions *definitions, const struct record *record)
{
    struct process_loader *loader = definitions->loader;
    struct module *module = g_new(struct module, 1);
    *module = (struct module){known_module_get(loader->run->loader, record), record->id,
                              record->module.bias, record->module.lowest, record->module.size};
    g_ptr_array_add(definitions->module_list, module);
    g_ptr_array_add(loader->process->modules,
                    (char *)loader_text(loader->profile, record->texts[0]));
    loader_charge(loader->run, 4 * LOG_MAX_TEXT);
    return module;
}

static void *new_stack(struct definitions *definitions, const struct record *record)
{
    size_t bytes = record->list_size * sizeof *record->frames;
    struct stack_source *source = g_malloc0(sizeof *source + bytes);
    source->depth = record->list_size;
    source->is_java = record->type == LOG_JAVA_STACK;
    memcpy(source->frames, record->frames, bytes);
    loader_charge(definitions->loader->run, sizeof *source + bytes);
    return source;
}

static void *new_text(struct definitions *definitions, const struct record *record)
{
    loader_charge(definitions->loader->run, record->texts[0].size);
    return (char *)loader_text(definitions->loader->profile, record->texts[0]);
}

static void *new_origin(struct definitions *definitions, const struct record *record)
{
    struct origin *origin = g_new0(struct origin, 1);
    origin->record = record->origin;
    loader_charge(definitions->loader->run, sizeof *origin + sizeof(struct lock));
    return origin;
}

static void *new_method(struct definitions *definitions, const struct record *record)
{
    loader_charge(definitions->loader->run, sizeof record->method);
    return g_memdup2(&record->method, sizeof record->method);
}

void definitions_add(struct definitions *definitions, const struct record *record)
{
    const struct {
        GHashTable *table;
        void *(*make)(struct definitions *, const struct record *);
    } kinds[] = {
        [LOG_MODULE] = {definitions->modules, new_module},
        [LOG_STACK] = {definitions->stacks, new_stack},
        [LOG_TEXT] = {definitions->texts, new_text},
        [LOG_ORIGIN] = {definitions->origins, new_origin},
        [LOG_JAVA_METHOD] = {definitions->methods, new_method},
        [LOG_JAVA_STACK] = {definitions->stacks, new_stack},
    };
    GHashTable *table = kinds[record->type].table;
    if (kinds[record->type].make && record->id != 0 && !find(table, record->id))
        g_hash_table_insert(table, GSIZE_TO_POINTER(record->id),
                            kinds[record->type].make(definitions, record));
}

void definitions_complete(struct definitions *definitions)
{
    GHashTableIter stacks;
    g_hash_table_iter_init(&stacks, definitions->stacks);
    for (struct stack_source *source; g_hash_table_iter_next(&stacks, NULL, (void **)&source);) {
        for (uint32_t i = 0; i < source->depth && !source->is_java; i++) {
            const struct module *module = find(definitions->modules, source->frames[i].module);
            if (module)
                symbols_expect(module->known->symbols, source->frames[i].address);
        }
    }
}

static const struct stack *frames_at(struct definitions *definitions, const struct module *module,
                                     uint64_t address)
{
    struct profile *profile = definitions->loader->profile;
    guint frames_before = profile->frames->len;
    const struct stack *frames =
        known_module_frames(profile, module ? module->known : NULL, address);
    if (profile->frames->len > frames_before)
        loader_charge(definitions->loader->run, sizeof(struct frame));
    return frames;
}

static const struct stack *name_stack(struct definitions *definitions,
                                      const struct stack_source *source)
{
    const struct frame *frames[MAX_DEPTH];
    uint32_t depth = 0;
    for (const struct record_frame *at = source->frames; at < source->frames + source->depth;
         at++) {
        const struct stack *inlined =
            frames_at(definitions, find(definitions->modules, at->module), at->address);
        for (uint32_t i = 0; i < inlined->depth && depth < MAX_DEPTH; i++)
            frames[depth++] = inlined->frames[i];
    }
    return profile_stack(definitions->loader->profile, frames, depth);
}

static const struct stack *name_java_stack(struct definitions *definitions,
                                           const struct stack_source *source)
{
    struct profile *profile = definitions->loader->profile;
    const struct frame *frames[LOG_MAX_FRAMES];
    guint frames_before = profile->frames->len;
    for (uint32_t i = 0; i < source->depth; i++) {
        const struct record_method *method = find(definitions->methods, source->frames[i].module);
        struct frame frame = {.line = (uint32_t)source->frames[i].address};
        if (method) {
            frame.function = definitions_text(definitions, method->name);
            frame.file = definitions_text(definitions, method->file);
        }
        frames[i] = profile_frame(profile, &frame);
    }
    loader_charge(definitions->loader->run,
                  (profile->frames->len - frames_before) * sizeof(struct frame));
    return profile_stack(profile, frames, source->depth);
}

const struct stack *definitions_stack(struct definitions *definitions, uint64_t id)
{
    struct stack_source *source = id ? find(definitions->stacks, id) : NULL;
    if (!source)
        return definitions->loader->profile->no_stack;
    if (!source->stack)
        source->stack = (source->is_java ? name_java_stack : name_stack)(definitions, source);
    return source->stack;
}

/* After a dlclose, the latest module at an address is the one that is there. */
static const struct module *module_at(const struct definitions *definitions, uint64_t address)
{
    const GPtrArray *list = definitions->module_list;
    const struct module *found = NULL;
    for (guint i = 0; i < MIN(list->len, MAX_MODULES_SEARCHED); i++) {
        const struct module *module = list->pdata[i];
        if (address - module->lowest < module->size && (!found || module->id > found->id))
            found = module;
    }
    return found;
}

const struct stack *definitions_stack_at(struct definitions *definitions, uint64_t address)
{
    const struct stack *stack = find(definitions->sites, address);
    if (stack)
        return stack;
    const struct module *module = module_at(definitions, address);
    stack = module ? frames_at(definitions, module, address - module->bias)
                   : definitions->loader->profile->no_stack;
    g_hash_table_insert(definitions->sites, GSIZE_TO_POINTER(address), (void *)stack);
    return stack;
}

const char *definitions_text(struct definitions *definitions, uint64_t id)
{
    return id ? find(definitions->texts, id) : NULL;
}

const struct record_origin *definitions_origin(struct definitions *definitions, uint64_t id)
{
    const struct origin *origin = find(definitions->origins, id);
    return origin ? &origin->record : NULL;
}

static struct lock *name_origin(struct definitions *definitions, const struct record_origin *record)
{
    const struct module *module = find(definitions->modules, record->module);
    struct lock_origin origin = {
        .kind = (enum lock_kind)record->kind,
        .robust = record->flags & LOG_ORIGIN_ROBUST,
        .initialised = record->flags & LOG_ORIGIN_INITIALISED,
        .module = module && record->flags & LOG_ORIGIN_GLOBAL ? module->known : NULL,
        .address = record->address,
        .name = definitions_text(definitions, record->name),
        .stack = definitions_stack(definitions, record->stack),
    };
    return lock_names_row(definitions->loader->run->loader, &origin);
}

struct lock *definitions_lock(struct definitions *definitions, uint64_t key, uint64_t id)
{
    struct origin *origin = find(definitions->origins, id);
    GHashTable *shared_rows = definitions->loader->run->shared_rows;
    struct lock *shared = log_lock_is_shared(key) ? find(shared_rows, key) : NULL;
    if (shared && origin && !origin->lock) {
        origin->lock = shared;
        origin->inherited = true;
    }
    if (shared)
        return shared;
    origin = origin ? origin : &definitions->unknown_origin;
    if (!origin->lock)
        origin->lock = name_origin(definitions, &origin->record);
    if (log_lock_is_shared(key))
        g_hash_table_insert(shared_rows, GSIZE_TO_POINTER(key), origin->lock);
    return origin->lock;
}

bool definitions_is_inherited(struct definitions *definitions, uint64_t id)
{
    const struct origin *origin = find(definitions->origins, id);
    const char *path = origin ? definitions_text(definitions, origin->record.name) : NULL;
    if (path && origin->record.kind == LOG_FILE_LOCK)
        return !g_hash_table_add(definitions->loader->run->locked_files, (char *)path);
    return origin && origin->inherited;
}
