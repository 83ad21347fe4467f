/* syscall(): the futex calls of Rust, C++ futures and home-made locks, and side doors to others. */
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "hooks/confine.h"
#include "hooks/hook.h"
#include "record/descriptor.h"
#include "record/process.h"
#include "record/wake.h"

struct request {
    long number, arguments[6];
};

INLINE long call_real(const struct request *request)
{
    const long *arguments = request->arguments;
    return REAL(syscall)(request->number, arguments[0], arguments[1], arguments[2], arguments[3],
                         arguments[4], arguments[5]);
}

static long futex(const struct request *request, struct caller caller)
{
    uintptr_t word = request->arguments[0];
    switch (request->arguments[1] & FUTEX_CMD_MASK & 0xffffffff) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET:
    case FUTEX_LOCK_PI:
    case FUTEX_LOCK_PI2:
    case FUTEX_WAIT_REQUEUE_PI: {
        struct block block;
        block_begin_sleep(&block, CALL_FUTEX, word, request->arguments[3] ? LOG_TIMED : 0, caller);
        long result = call_real(request);
        /* EAGAIN says that the word had changed, so it never slept. */
        if (result < 0 && errno == EAGAIN)
            block_discard(&block);
        else
            block_end(&block, result < 0);
        return result;
    }
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
    case FUTEX_WAKE_OP:
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
    case FUTEX_UNLOCK_PI:
        /* A wake that comes just before the sleep is lost, so none counts as the last word. */
        wake_sleepers(word, CALL_FUTEX_WAKE, 0, caller);
        return call_real(request);
    default:
        return call_real(request);
    }
}

static long filter(const struct request *request)
{
    const long *arguments = request->arguments;
    bool by_prctl = request->number == SYS_prctl;
    struct confinement confinement =
        by_prctl ? confine_before_prctl((int)arguments[0], arguments[1], arguments[2])
                 : confine_before_seccomp((int)arguments[0], (int)arguments[1], arguments[2]);
    long result = call_real(request);
    if (by_prctl)
        confine_after_prctl(confinement, (int)arguments[0], arguments[1], result);
    else
        confine_after_seccomp(confinement, result);
    return result;
}

static void prepare_for(long number, long first)
{
    switch (number) {
    case SYS_close:
        descriptor_forget((int)first);
        break;
    case SYS_exit_group:
        process_set_state(LOG_PROCESS_EXITED);
        break;
    case SYS_setuid:
    case SYS_setreuid:
    case SYS_setresuid:
    case SYS_chroot:
    case SYS_pivot_root:
    case SYS_landlock_restrict_self:
        process_confine();
        break;
    default:
        break;
    }
}

static OUT_OF_LINE long watch(long number, long a, long b, long c, long d, long e, long f)
{
    struct request request = {number, {a, b, c, d, e, f}};
    return number == SYS_futex ? futex(&request, CALLER) : filter(&request);
}

/* Fixed arguments, so that any other call is a plain jump: clone may come back on a new stack. */
EXPORT long hooked_syscall(long number, long a, long b, long c, long d, long e,
                           long f) __asm__("syscall");
EXPORT long hooked_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    if (number == SYS_futex || number == SYS_prctl || number == SYS_seccomp)
        return watch(number, a, b, c, d, e, f);
    prepare_for(number, a);
    return REAL(syscall)(number, a, b, c, d, e, f);
}
