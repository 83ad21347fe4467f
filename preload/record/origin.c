#include "record/origin.h"

#include <dlfcn.h>

#include "host/memory.h"
#include "log/intern.h"
#include "record/counter.h"

/* Each kind of origin leaves some ids to the next, cruder kind. */
enum { GLOBAL_LIMIT = LOG_MAX_ORIGINS / 2, NAMED_LIMIT = LOG_MAX_ORIGINS - 64 };

static WIPED_TABLE bool knows_owner[LOG_MAX_ORIGINS];

bool origin_knows_owner(uint32_t id)
{
    return LOAD(knows_owner[id]);
}

struct definition {
    uint64_t kind, flags, stack, module, address, name;
};

static OUT_OF_LINE uint32_t define(struct thread *thread, uint64_t hash, struct definition origin,
                                   uint32_t limit)
{
    uint32_t id = intern_new_ids(INTERN_ORIGIN, origin.flags & LOG_ORIGIN_GLOBAL ? 1 : 2, limit);
    if (!id || !log_write(&thread->writer, LOG_ORIGIN,
                          LOG_FIELDS(id, origin.kind, origin.flags, origin.stack, origin.module,
                                     origin.address, origin.name)))
        return 0;
    STORE(knows_owner[id], origin.kind == LOG_MUTEX || origin.kind == LOG_RWLOCK);
    intern_add(hash, id);
    return id;
}

static uint64_t hash_of(struct definition origin, uint64_t identity)
{
    return hash_add(identity << 16 | origin.flags << 8 | origin.kind << 4 | INTERN_ORIGIN, 0);
}

INLINE uint32_t find_or_define(struct thread *thread, struct definition origin, uint64_t identity,
                               uint32_t limit)
{
    uint64_t hash = hash_of(origin, identity);
    uint32_t id = intern_find(hash);
    return LIKELY(id) ? id : define(thread, hash, origin, limit);
}

static OUT_OF_LINE uint32_t global_origin(struct thread *thread, struct definition origin,
                                          uintptr_t address)
{
    struct module_place place = modules_locate(&thread->writer, address);
    origin.flags |= LOG_ORIGIN_GLOBAL;
    origin.module = place.id;
    origin.address = address - place.bias;
    uint64_t identity = hash_add(hash_add(0, place.id), address);
    return place.id ? find_or_define(thread, origin, identity, GLOBAL_LIMIT) : 0;
}

static OUT_OF_LINE uint32_t nameless_origin(struct thread *thread, struct definition origin)
{
    origin.stack = origin.name = 0;
    return find_or_define(thread, origin, 0, LOG_MAX_ORIGINS);
}

struct origin origin_look_up(struct thread *thread, struct lock_name name, uint32_t stack,
                             bool initialised)
{
    struct definition origin = {.kind = name.kind,
                                .flags = (initialised ? LOG_ORIGIN_INITIALISED : 0) |
                                         (name.traits & LOCK_ROBUST ? LOG_ORIGIN_ROBUST : 0),
                                .stack = stack};
    struct dl_find_object module;
    uint32_t id = 0;
    if (_dl_find_object((void *)name.address, &module) == 0 &&
        (id = global_origin(thread, origin, name.address)))
        return (struct origin){id, true};
    id = find_or_define(thread, origin, origin.stack, NAMED_LIMIT);
    return (struct origin){LIKELY(id) ? id : nameless_origin(thread, origin), false};
}

uint32_t origin_of_file(struct thread *thread, uint32_t path, struct caller caller)
{
    struct definition origin = {.kind = LOG_FILE_LOCK, .name = path};
    uint32_t id = intern_find(hash_of(origin, path));
    if (id)
        return id;
    origin.stack = thread_short_stack(thread, caller);
    id = find_or_define(thread, origin, path, NAMED_LIMIT);
    id = id ? id : nameless_origin(thread, origin);
    if (id)
        counter_add(thread, id + 1);
    return id;
}
