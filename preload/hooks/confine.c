/* Calls by which the host gives up rights that the shim needs. */
#include "hooks/confine.h"

#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "hooks/hook.h"
#include "host/filter.h"
#include "record/process.h"

#define CONFINING_HOOK(name, parameters, arguments, confines) \
    EXPORT int name parameters                                \
    {                                                         \
        if (confines)                                         \
            process_confine();                                \
        return REAL(name) arguments;                          \
    }

/* Shells and make set the ids that they have already. */
static bool is_another_user(uid_t user)
{
    return user != (uid_t)-1 && !process_runs_as(user);
}

CONFINING_HOOK(setuid, (uid_t user), (user), is_another_user(user))
CONFINING_HOOK(seteuid, (uid_t user), (user), is_another_user(user))
CONFINING_HOOK(setfsuid, (uid_t user), (user), is_another_user(user))
CONFINING_HOOK(setreuid, (uid_t real, uid_t user), (real, user), is_another_user(user))
CONFINING_HOOK(setresuid, (uid_t real, uid_t user, uid_t saved), (real, user, saved),
               is_another_user(user))
CONFINING_HOOK(chroot, (const char *path), (path), true)
CONFINING_HOOK(unshare, (int flags), (flags), flags &(CLONE_NEWNS | CLONE_NEWUSER))
CONFINING_HOOK(setns, (int fd, int type), (fd, type), !type || type & (CLONE_NEWNS | CLONE_NEWUSER))

/* Strict mode also forbids reading the processor's counter. */
static struct confinement before_filter(bool is_strict, long program)
{
    /* libseccomp passes no program when it only asks what the kernel can do. */
    if (!is_strict && !program)
        return (struct confinement){0};
    bool sealed = process_seal();
    if (is_strict)
        process_stop();
    return (struct confinement){sealed, is_strict ? NULL : (const struct sock_fprog *)program};
}

struct confinement confine_before_prctl(long option, long argument, long detail)
{
    if (option == PR_SET_TSC && argument == PR_TSC_SIGSEGV)
        process_stop();
    if (option != PR_SET_SECCOMP)
        return (struct confinement){0};
    return before_filter(argument == SECCOMP_MODE_STRICT, detail);
}

void confine_after_prctl(struct confinement confinement, long option, long argument, long result)
{
    confine_after_seccomp(confinement, result);
    if (option == PR_SET_NAME && result == 0)
        thread_rename(pthread_self(), (const char *)argument);
}

struct confinement confine_before_seccomp(long operation, long flags, long program)
{
    bool is_strict = operation == SECCOMP_SET_MODE_STRICT && !flags && !program;
    if (!is_strict && operation != SECCOMP_SET_MODE_FILTER)
        return (struct confinement){0};
    return before_filter(is_strict, program);
}

void confine_after_seccomp(struct confinement confinement, long result)
{
    if (confinement.sealed && result < 0)
        process_unseal();
    /* A new program inherits the filter, and cannot know that it is not a container's. */
    if (confinement.filter && result >= 0 && filter_may_kill(confinement.filter))
        run_shut_out_programs();
}

EXPORT int prctl(int option, ...)
{
    va_list rest;
    va_start(rest, option);
    long arguments[4];
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        arguments[i] = va_arg(rest, long);
    va_end(rest);
    struct confinement confinement = confine_before_prctl(option, arguments[0], arguments[1]);
    int result = REAL(prctl)(option, arguments[0], arguments[1], arguments[2], arguments[3]);
    confine_after_prctl(confinement, option, arguments[0], result);
    return result;
}
