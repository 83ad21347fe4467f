#include "stack/modules.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include "host/hash.h"
#include "host/maps.h"
#include "host/memory.h"
#include "host/sys.h"

enum { MAX_MODULES = 4096, MAX_BUILD_ID = 64 };

/* A forked child keeps this list, since it keeps the unwind rules that came from these modules.
 * It defines them anew in its own log. */
static struct module {
    uint64_t identity; /* 0: free */
    uintptr_t start, end;
} modules[MAX_MODULES];
static uint32_t module_count;
static WIPED_TABLE uint32_t ids[MAX_MODULES];
static WIPED uint32_t last_id;
HOT_DATA uint32_t modules_epoch;

static uint64_t identity_of(const struct dl_find_object *found)
{
    uint64_t hash = hash_add((uintptr_t)found->dlfo_map_start, 0);
    hash =
        hash_add(hash_add(hash, (uintptr_t)found->dlfo_map_end), (uintptr_t)found->dlfo_eh_frame);
    const char *name = found->dlfo_link_map->l_name;
    return hash_text(hash, name, strlen(name)) | 1;
}

struct segments {
    const ElfW(Phdr) * headers;
    size_t count;
};

/* A library's first page is its ELF header. The program may be mapped in pieces. */
static struct segments segments_of(const struct dl_find_object *found)
{
    if (found->dlfo_link_map == _r_debug.r_map)
        return (struct segments){(const void *)getauxval(AT_PHDR), getauxval(AT_PHNUM)};
    const ElfW(Ehdr) *header = found->dlfo_map_start;
    if (!memory_is_readable(header, sizeof *header, true) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) > MEMORY_PAGE)
        return (struct segments){0};
    return (struct segments){(const void *)((const char *)header + header->e_phoff),
                             header->e_phnum};
}

struct build_id {
    const void *bytes;
    size_t size;
};

static struct build_id build_id_in(const char *notes, size_t size, size_t alignment)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t bytes = memory_round_up(at + sizeof *note + note->n_namesz, alignment);
        at = memory_round_up(bytes + note->n_descsz, alignment);
        if (at <= size && note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0 && note->n_descsz <= MAX_BUILD_ID)
            return (struct build_id){notes + bytes, note->n_descsz};
    }
    return (struct build_id){"", 0};
}

static struct build_id build_id_of(const struct dl_find_object *found)
{
    struct segments segments = segments_of(found);
    struct build_id id = {"", 0};
    for (size_t i = 0; i < segments.count && !id.size; i++) {
        const ElfW(Phdr) *segment = &segments.headers[i];
        const char *notes = (const char *)(found->dlfo_link_map->l_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE && memory_is_readable(notes, segment->p_memsz, true))
            id = build_id_in(notes, segment->p_memsz, segment->p_align == 8 ? 8 : 4);
    }
    return id;
}

static OUT_OF_LINE uint32_t define(struct log_writer *writer, const struct dl_find_object *found)
{
    uintptr_t start = (uintptr_t)found->dlfo_map_start;
    const char *path = found->dlfo_link_map->l_name;
    char mapped[LOG_MAX_TEXT];
    struct mapping mapping;
    /* A relative name was relative to some earlier working directory. */
    if (!*path)
        path = space.process->executable;
    else if (*path != '/' && maps_find(start, &mapping, mapped, sizeof mapped) && *mapped == '/')
        path = mapped;

    struct build_id build_id = build_id_of(found);
    struct stat file = {0};
    if (!build_id.size)
        SYS(SYS_newfstatat, AT_FDCWD, path, &file, 0);
    uint8_t *at = log_begin(writer, LOG_MODULE);
    if (!at)
        return 0;
    uint32_t id = FETCH_ADD(last_id, 1) + 1;
    at = log_put_all(at, LOG_FIELDS(id, found->dlfo_link_map->l_addr, start,
                                    (uintptr_t)found->dlfo_map_end - start, file.st_size,
                                    file.st_mtime));
    log_commit(writer, log_put_bytes(log_put_text(at, path), build_id.bytes, build_id.size));
    return id;
}

/* MAX_MODULES if the list is full. */
static size_t index_of(const struct dl_find_object *found)
{
    uint64_t identity = identity_of(found);
    size_t count = LOAD(module_count), index = 0;
    for (size_t i = 0; i < count; i++) {
        if (OBSERVE(modules[i].identity) == identity)
            return i;
    }
    while (index < MAX_MODULES && !REPLACE(modules[index].identity, 0, identity))
        index++;
    if (index == MAX_MODULES)
        return index;
    modules[index].end = (uintptr_t)found->dlfo_map_end;
    PUBLISH(modules[index].start, (uintptr_t)found->dlfo_map_start);
    while ((count = LOAD(module_count)) <= index)
        REPLACE(module_count, count, index + 1);
    return index;
}

struct module_place modules_locate(struct log_writer *writer, uintptr_t address)
{
    struct dl_find_object found;
    if (_dl_find_object((void *)address, &found) != 0)
        return (struct module_place){0};
    size_t index = index_of(&found);
    if (index == MAX_MODULES)
        return (struct module_place){0};
    uint32_t id = OBSERVE(ids[index]);
    if (!id && (id = define(writer, &found)))
        PUBLISH(ids[index], id);
    if (!id)
        return (struct module_place){0};
    return (struct module_place){id, found.dlfo_link_map->l_addr, (uintptr_t)found.dlfo_map_start,
                                 (uintptr_t)found.dlfo_map_end};
}

static bool is_loaded(const struct module *module)
{
    struct dl_find_object found;
    /* Not by name, which another thread's dlclose may be freeing. */
    return _dl_find_object((void *)module->start, &found) == 0 &&
           (uintptr_t)found.dlfo_map_start == module->start &&
           (uintptr_t)found.dlfo_map_end == module->end;
}

void modules_prune(uintptr_t leaving, void (*gone)(uintptr_t start, uintptr_t end))
{
    for (size_t i = 0; i < LOAD(module_count); i++) {
        struct module *module = &modules[i];
        uintptr_t start = OBSERVE(module->start);
        bool is_leaving = leaving >= start && leaving < module->end;
        if (!start || (!is_leaving && is_loaded(module)) || !REPLACE(module->start, start, 0))
            continue;
        gone(start, module->end);
        STORE(ids[i], 0);
        PUBLISH(module->identity, 0);
        FETCH_ADD(modules_epoch, 1);
    }
}
