/* What bears on stacks: unloading code, jumping out of calls, and libunwind's own habits. */
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

#include "arch/jumps.h"
#include "hooks/hook.h"
#include "stack/decode.h"
#include "stack/rules.h"

static void forget_module(uintptr_t start, uintptr_t end)
{
    rules_forget(start, end);
    locks_forget(start, end);
}

static __thread uint8_t closing; /* how many calls to dlclose the thread is in */

EXPORT int dlclose(void *library)
{
    closing++;
    int result = REAL(dlclose)(library);
    closing--;
    modules_prune(0, forget_module);
    return result;
}

/* A library's last act, with the loader locked. Once dlclose returns, another thread may already be
 * running another library at the same address. */
EXPORT void __cxa_finalize(void *library_data)
{
    REAL(__cxa_finalize)(library_data);
    if (closing)
        modules_prune((uintptr_t)library_data, forget_module);
}

#define JUMP_HOOK(name)                                         \
    EXPORT void name(struct __jmp_buf_tag target[1], int value) \
    {                                                           \
        thread_jump(arch_jump_sp(target));                      \
        REAL(name)(target, value);                              \
        __builtin_unreachable();                                \
    }

JUMP_HOOK(longjmp)
JUMP_HOOK(_longjmp)
JUMP_HOOK(siglongjmp)
JUMP_HOOK(__longjmp_chk)

/* libunwind keeps a pipe for probing memory, which we never have it do. */
EXPORT int pipe2(int fds[2], int flags)
{
    return decode_is_running ? -1 : REAL(pipe2)(fds, flags);
}

/* It also blocks signals around its locks. They are blocked already, or cannot be. */
EXPORT int sigprocmask(int how, const sigset_t *mask, sigset_t *old)
{
    return decode_is_running ? 0 : REAL(sigprocmask)(how, mask, old);
}
