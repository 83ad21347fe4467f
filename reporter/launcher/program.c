#include "launcher/program.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "launcher/child.h"
#include "launcher/say.h"
#include "log/format.h"
#include "symbols/symbols.h"

char *program_find(const char *name, int *status)
{
    char *path = g_find_program_in_path(name);
    if (path)
        return path;
    bool is_here = g_file_test(name, G_FILE_TEST_EXISTS), is_path = strchr(name, '/');
    *status = is_here && is_path ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND;
    if (is_here && !is_path)
        say("cannot run %s: it is not in PATH; did you mean ./%s?", name, name);
    else
        say("cannot run %s: %s", name, is_here ? "it is not an executable file" : "not found");
    return NULL;
}

/* The loader ignores our LD_PRELOAD in a program that gains privileges. */
static bool gains_privileges(const char *path)
{
    struct stat file;
    struct statvfs volume;
    if (stat(path, &file) != 0 || statvfs(path, &volume) != 0 || volume.f_flag & ST_NOSUID ||
        prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1)
        return false;
    return (file.st_mode & S_ISUID && file.st_uid != getuid()) ||
           (file.st_mode & S_ISGID && file.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool uses_musl(const char *path)
{
    g_autofree char *libc = symbols_file_needed(path, "libc.");
    return libc && !g_str_has_prefix(libc, "libc.so.");
}

/* Ours goes last: what the user preloads, a sanitizer say, may have to be first. */
static char **add_preload(char **environment, const char *library)
{
    g_autofree char *name = g_path_get_basename(library);
    const char *old = g_environ_getenv(environment, "LD_PRELOAD");
    g_auto(GStrv) entries = g_strsplit_set(old ? old : "", " :", -1);
    g_autoptr(GString) list = g_string_new(NULL);
    for (char **entry = entries; *entry; entry++)
        if (**entry && !g_str_has_suffix(*entry, name))
            g_string_append_printf(list, "%s:", *entry);

    /* LD_PRELOAD cannot quote a space, but LD_LIBRARY_PATH can hold one. */
    if (strchr(library, ' ')) {
        g_autofree char *folder = g_path_get_dirname(library);
        const char *paths = g_environ_getenv(environment, "LD_LIBRARY_PATH");
        g_autofree char *longer =
            paths && *paths ? g_strjoin(":", paths, folder, NULL) : g_strdup(folder);
        environment = g_environ_setenv(environment, "LD_LIBRARY_PATH", longer, true);
        library = name;
    }
    return g_environ_setenv(environment, "LD_PRELOAD", g_string_append(list, library)->str, true);
}

/* A shared ASan runtime refuses to start unless it is loaded first. Preloading it would put it in
 * the program's children too, and its leak check would change their exit status. */
static char **allow_asan(char **environment)
{
    const char *old = g_environ_getenv(environment, "ASAN_OPTIONS");
    g_autofree char *options = g_strjoin(":", "verify_asan_link_order=0", old, NULL);
    return g_environ_setenv(environment, "ASAN_OPTIONS", options, true);
}

char **program_environment(const char *path, const char *library, const char *run_folder,
                           bool *warned)
{
    char **environment = g_get_environ();
    unsigned facts = symbols_file_facts(path);
    *warned = true;
    if (facts & SYMBOLS_IS_FOREIGN || uses_musl(path)) {
        say("cannot profile %s: it is built for another %s. Running it unprofiled.", path,
            facts & SYMBOLS_IS_FOREIGN ? "architecture" : "C library than glibc");
        return environment;
    }
    if (facts & SYMBOLS_IS_STATIC)
        say("cannot profile %s: it is statically linked; link it dynamically. Running it anyway.",
            path);
    else if (gains_privileges(path))
        say("cannot profile %s: it is setuid, setgid or has file capabilities; run a plain copy. "
            "Running it anyway.",
            path);
    else
        *warned = false;
    if (facts & SYMBOLS_NEEDS_ASAN)
        environment = allow_asan(environment);
    return g_environ_setenv(add_preload(environment, library), LOG_RUN_VARIABLE, run_folder, true);
}
