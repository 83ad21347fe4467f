/* Sleeps, and waits for signals. */
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "hooks/hook.h"

BLOCKING_HOOK_IF(seconds, unsigned, sleep, (unsigned seconds), (seconds),
                 BEGIN(SLEEP, 0, LOG_TIMED), false)
BLOCKING_HOOK_IF(duration, int, usleep, (useconds_t duration), (duration),
                 BEGIN(USLEEP, 0, LOG_TIMED), false)
BLOCKING_HOOK(int, pause, (void), (), BEGIN(PAUSE, 0, 0), false)
BLOCKING_HOOK(int, sigsuspend, (const sigset_t *mask), (mask), BEGIN(SIGSUSPEND, 0, 0), false)
BLOCKING_HOOK(int, sigwait, (const sigset_t *set, int *signal), (set, signal), BEGIN(SIGWAIT, 0, 0),
              result != 0)
BLOCKING_HOOK(int, sigwaitinfo, (const sigset_t *set, siginfo_t *info), (set, info),
              BEGIN(SIGWAITINFO, 0, 0), result < 0)

/* The duration is read only after the kernel has read it: the pointer may be a bad one. */
#define SLEEP_HOOK(name, call, parameters, arguments, was_read)                \
    EXPORT int name parameters                                                 \
    {                                                                          \
        struct block block;                                                    \
        BEGIN(call, 0, duration ? LOG_TIMED : 0);                              \
        int result = REAL(name) arguments;                                     \
        if ((was_read) && duration && !duration->tv_sec && !duration->tv_nsec) \
            block_discard(&block);                                             \
        else                                                                   \
            block_end(&block, false);                                          \
        return result;                                                         \
    }

SLEEP_HOOK(nanosleep, NANOSLEEP, (const struct timespec *duration, struct timespec *left),
           (duration, left), result == 0)
SLEEP_HOOK(clock_nanosleep, CLOCK_NANOSLEEP,
           (clockid_t clock, int flags, const struct timespec *duration, struct timespec *left),
           (clock, flags, duration, left), result == 0)
SLEEP_HOOK(thrd_sleep, THRD_SLEEP, (const struct timespec *duration, struct timespec *left),
           (duration, left), result == 0)
SLEEP_HOOK(sigtimedwait, SIGTIMEDWAIT,
           (const sigset_t *set, siginfo_t *info, const struct timespec *duration),
           (set, info, duration), result > 0 || errno == EAGAIN)
