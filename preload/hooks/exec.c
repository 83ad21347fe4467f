/* Starting programs. The new one joins the run by itself; the record made here is how a report
 * notices one that did not. */
#include <alloca.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <unistd.h>

#include "arch/versions.h"
#include "hooks/hook.h"
#include "record/offspring.h"

/* The host may have copied its environment before it installed a filter. */
#define ENVP                                                                  \
    (UNLIKELY(LOAD(run.shuts_out_programs)) && envp                           \
         ? run_shut_out_environment(envp, alloca(run_environment_size(envp))) \
         : envp)

#define EXEC(fd, path, call)            \
    ({                                  \
        offspring_begin_exec(fd, path); \
        int result = call;              \
        offspring_fail_exec();          \
        result;                         \
    })

#define EXEC_HOOK(name, fd, path, parameters, arguments) \
    EXPORT int name parameters                           \
    {                                                    \
        return EXEC(fd, path, REAL(name) arguments);     \
    }

EXEC_HOOK(execv, AT_FDCWD, path, (const char *path, char *const argv[]), (path, argv))
EXEC_HOOK(execvp, AT_FDCWD, path, (const char *path, char *const argv[]), (path, argv))
EXEC_HOOK(execve, AT_FDCWD, path, (const char *path, char *const argv[], char *const envp[]),
          (path, argv, ENVP))
EXEC_HOOK(execvpe, AT_FDCWD, path, (const char *path, char *const argv[], char *const envp[]),
          (path, argv, ENVP))
EXEC_HOOK(fexecve, fd, "", (int fd, char *const argv[], char *const envp[]), (fd, argv, ENVP))
EXEC_HOOK(execveat, fd, path,
          (int fd, const char *path, char *const argv[], char *const envp[], int flags),
          (fd, path, argv, ENVP, flags))

static int exec_list(__typeof__(execve) *real, const char *path, const char *first, va_list rest,
                     bool has_environment)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    while (va_arg(counted, char *))
        count++;
    va_end(counted);

    char **argv = alloca((count + 1) * sizeof *argv);
    argv[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    char *const *envp = has_environment ? va_arg(rest, char **) : environ;
    return EXEC(AT_FDCWD, path, real(path, argv, ENVP));
}

#define LIST_HOOK(name, by_vector, has_environment)                                  \
    EXPORT int name(const char *path, const char *first, ...)                        \
    {                                                                                \
        va_list rest;                                                                \
        va_start(rest, first);                                                       \
        int result = exec_list(REAL(by_vector), path, first, rest, has_environment); \
        va_end(rest);                                                                \
        return result;                                                               \
    }

LIST_HOOK(execl, execve, false)
LIST_HOOK(execle, execve, true)
LIST_HOOK(execlp, execvpe, false)

/* The older version runs a script that has no #! line; the newer refuses it. */
#define SPAWN_HOOK(name, age, at, version)                                                      \
    EXPORT int versioned_##age##_##name(                                                        \
        pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,                \
        const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])            \
    {                                                                                           \
        pid_t own_pid, *child = pid ? pid : &own_pid;                                           \
        uint64_t time_ns = offspring_begin_spawn();                                             \
        int result = REAL_VERSION(name, version)(child, path, actions, attributes, argv, ENVP); \
        if (result == 0)                                                                        \
            offspring_spawned(time_ns, *child, path);                                           \
        return result;                                                                          \
    }                                                                                           \
    EXPORT_AS(versioned_##age##_##name, #name at version)

SPAWN_HOOK(posix_spawn, old, "@", ARCH_OLDEST_VERSION);
SPAWN_HOOK(posix_spawnp, old, "@", ARCH_OLDEST_VERSION);
SPAWN_HOOK(posix_spawn, new, "@@", ARCH_SPAWN_VERSION);
SPAWN_HOOK(posix_spawnp, new, "@@", ARCH_SPAWN_VERSION);
