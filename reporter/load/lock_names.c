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

/* GCC numbers a function's static variables across their file: "lock.3". */
static int length_without_number(const char *symbol)
{
    const char *dot = strrchr(symbol, '.');
    bool numbered = dot && dot > symbol && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")];
    return (int)(numbered ? (size_t)(dot - symbol) : strlen(symbol));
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
    const char *name = profile_printf(profile, "%.*s", length_without_number(symbol), symbol);
    if (offset)
        name = profile_printf(profile, "%s+0x%" PRIx64, name, offset);
    return (struct naming){name, "global", name, .by_symbol = true};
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
    return lock;
}
