#include "load/lock_names.h"

#include <inttypes.h>
#include <string.h>

struct naming {
    const char *name;
    const char *scheme; /* with the kind and `key`, all that the id is made of */
    const char *key;
    bool by_symbol;
    bool stripped;
};

/* A library's name less its version. A program's own name stays out of ids, so that two builds of
 * it can be compared. */
static const char *library_of(struct profile *profile, const struct known_module *module)
{
    const char *suffix = strstr(module->name, ".so");
    return profile_printf(profile, "%.*s", suffix ? (int)(suffix - module->name) : 0, module->name);
}

static struct naming name_global(struct profile *profile, const struct lock_origin *origin)
{
    uint64_t offset = 0;
    const char *symbol = known_module_variable(profile, origin->module, origin->address, &offset);
    if (!symbol) {
        const char *name =
            profile_printf(profile, "%s+0x%" PRIx64, origin->module->name, origin->address);
        return (struct naming){name, "global", name, .stripped = true};
    }
    const char *name = profile_intern(profile, symbol);
    if (offset)
        name = profile_printf(profile, "%s+0x%" PRIx64, name, offset);
    const char *label = symbols_variable_label(origin->module->symbols, origin->address);
    if (label)
        name = profile_printf(profile, "%s (%s)", name, label);
    const char *key = profile_printf(profile, "%s %s", library_of(profile, origin->module), name);
    return (struct naming){name, "global", key, .by_symbol = true};
}

/* Tests lock files in temporary folders, so only the base name goes into the id. */
static struct naming name_file(const struct lock_origin *origin)
{
    const char *slash = strrchr(origin->name, '/');
    return (struct naming){origin->name, "file", slash ? slash + 1 : origin->name, false, false};
}

static struct naming name_by_stack(const struct lock_origin *origin)
{
    const struct frame *site = stack_site(origin->stack);
    if (!site)
        return (struct naming){"[unknown lock]", "unknown", "", false, false};
    return (struct naming){site->short_name, "function", site->short_name,
                           .stripped = !site->function && site->module};
}

static struct naming name_lock(struct profile *profile, const struct lock_origin *origin)
{
    if (origin->module)
        return name_global(profile, origin);
    if (origin->kind >= LOCK_MONITOR && origin->name)
        return (struct naming){origin->name, "class", origin->name, false, false};
    return origin->name && *origin->name ? name_file(origin) : name_by_stack(origin);
}

struct lock *lock_names_row(struct loader *loader, const struct lock_origin *origin)
{
    struct profile *profile = loader->profile;
    struct naming naming = name_lock(profile, origin);
    const char *id =
        profile_id(profile, "lock", lock_kind_name(origin->kind), naming.scheme, naming.key, NULL);
    guint rows_before = profile->locks->len;
    struct lock *lock = profile_lock(profile, id, naming.name, origin->kind);
    bool selected =
        !loader->lock_filter || g_regex_match(loader->lock_filter, naming.name, 0, NULL);
    if (profile->locks->len > rows_before) {
        lock->origin = naming.by_symbol ? profile->no_stack : origin->stack;
        lock->global = origin->module != NULL;
        lock->stripped = naming.stripped;
        lock->selected = false;
    } else if (strcmp(lock->name, naming.name) != 0) {
        lock->name = profile_printf(profile, "*/%s", naming.key);
    }
    lock->selected |= selected;
    lock->robust |= origin->robust;
    lock->lifetime_unknown |= !origin->module && !origin->initialised && origin->kind < LOCK_FILE;
    return lock;
}
