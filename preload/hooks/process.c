/* A process's start and end, and waiting for another's. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hooks/hook.h"
#include "record/fork.h"
#include "record/offspring.h"
#include "record/process.h"

#define FORK_HOOK(name)                           \
    EXPORT pid_t name(void)                       \
    {                                             \
        struct thread *self = fork_begin(CALLER); \
        pid_t child = REAL(name)();               \
        if (self)                                 \
            fork_end(self, child == 0);           \
        return child;                             \
    }

FORK_HOOK(fork)
FORK_HOOK(_Fork)

EXPORT void _exit(int status)
{
    process_set_state(LOG_PROCESS_EXITED);
    REAL(_exit)(status);
    __builtin_unreachable();
}

EXPORT void _Exit(int status)
{
    process_set_state(LOG_PROCESS_EXITED);
    REAL(_Exit)(status);
    __builtin_unreachable();
}

/* The parent leaves inside libc. The child has a recording of its own, which has not begun. */
EXPORT int daemon(int keep_folder, int keep_streams)
{
    process_set_state(LOG_PROCESS_EXITED);
    int result = REAL(daemon)(keep_folder, keep_streams);
    process_set_state(LOG_PROCESS_STARTED);
    return result;
}

#define BEGIN_IF(may_block, begin) ((may_block) ? (begin) : (void)(block.thread = NULL))

/* A host that does not want the status gets the same call, with a place of ours for it. */
#define WAIT_HOOK(name, call, pid, options, parameters, arguments)             \
    EXPORT pid_t name parameters                                               \
    {                                                                          \
        int own_status;                                                        \
        status = status ? status : &own_status;                                \
        struct block block;                                                    \
        BEGIN_IF(!((options)&WNOHANG), BEGIN(call, (pid) > 0 ? (pid) : 0, 0)); \
        pid_t child = REAL(name) arguments;                                    \
        block_end(&block, child < 0);                                          \
        if (child > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status)))         \
            offspring_ended(child, *status);                                   \
        return child;                                                          \
    }

WAIT_HOOK(wait, WAIT, 0, 0, (int *status), (status))
WAIT_HOOK(waitpid, WAITPID, pid, options, (pid_t pid, int *status, int options),
          (pid, status, options))
WAIT_HOOK(wait3, WAIT3, 0, options, (int *status, int options, struct rusage *usage),
          (status, options, usage))
WAIT_HOOK(wait4, WAIT4, pid, options, (pid_t pid, int *status, int options, struct rusage *usage),
          (pid, status, options, usage))

EXPORT int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
    struct block block;
    BEGIN_IF(!(options & WNOHANG), BEGIN(WAITID, type == P_PID ? id : 0, 0));
    int result = REAL(waitid)(type, id, info, options);
    block_end(&block, result < 0);
    if (result < 0 || !info || !info->si_pid)
        return result;
    if (info->si_code == CLD_EXITED)
        offspring_ended(info->si_pid, W_EXITCODE(info->si_status, 0));
    else if (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED)
        offspring_ended(info->si_pid, W_EXITCODE(0, info->si_status));
    return result;
}

BLOCKING_HOOK(int, system, (const char *command), (command), BEGIN(SYSTEM, 0, 0), result < 0)
BLOCKING_HOOK(int, pclose, (FILE * stream), (stream), BEGIN(PCLOSE, 0, 0), result < 0)
