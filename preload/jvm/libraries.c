#include "jvm/libraries.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* The JVM never unloads these. The busiest come first. */
static struct library {
    const char *name;
    enum runtime_role role;
    struct runtime_code *shortcut;
    struct runtime_code code;
} libraries[] = {
    {.name = "libjvm.so", RUNTIME_OWN, &runtime_core},
    /* These make system calls only inside native methods, where the JVM may be asked for a stack.
     */
    {.name = "libnio.so", RUNTIME_LIBRARY, &runtime_io},
    {.name = "libjava.so", RUNTIME_LIBRARY},
    {.name = "libnet.so", RUNTIME_LIBRARY},
    {.name = "libjli.so", RUNTIME_OWN},
    {.name = "libjimage.so", RUNTIME_OWN},
    {.name = "libzip.so", RUNTIME_OWN},
    {.name = "libinstrument.so", RUNTIME_OWN},
    {.name = "libjdwp.so", RUNTIME_OWN},
    {.name = "libdt_socket.so", RUNTIME_OWN},
    /* In a build without tail calls, a hook's slow path sees the hook as its caller. */
    {.name = "liblockprof.so", RUNTIME_OWN},
};

static void locate(struct runtime_code *code, const struct dl_find_object *module)
{
    STORE(code->start, (uintptr_t)module->dlfo_map_start);
    PUBLISH(code->size, (uintptr_t)module->dlfo_map_end - (uintptr_t)module->dlfo_map_start);
}

static OUT_OF_LINE enum runtime_role learn(uintptr_t address)
{
    struct dl_find_object module;
    if (_dl_find_object((void *)address, &module) != 0)
        return RUNTIME_NONE;
    const char *slash = strrchr(module.dlfo_link_map->l_name, '/');
    for (struct library *each = libraries; slash && each < libraries + COUNT_OF(libraries);
         each++) {
        if (!LOAD(each->code.size) && strcmp(slash + 1, each->name) == 0) {
            locate(&each->code, &module);
            if (each->shortcut)
                locate(each->shortcut, &module);
        }
        if (runtime_code_has(&each->code, address))
            return each->role;
    }
    return RUNTIME_NONE;
}

enum runtime_role libraries_role_of(uintptr_t address)
{
    for (const struct library *each = libraries; each < libraries + COUNT_OF(libraries); each++) {
        if (runtime_code_has(&each->code, address))
            return each->role;
    }
    return learn(address);
}
