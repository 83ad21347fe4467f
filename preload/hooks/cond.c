/* Conditions. glibc has the classic functions in two layouts; each goes to its own. */
#include "arch/versions.h"
#include "hooks/glibc_locks.h"
#include "hooks/hook.h"
#include "record/condition.h"
#include "record/wake.h"

#define WAIT_HOOK(name, real, call, flags, parameters, arguments)             \
    EXPORT int name parameters                                                \
    {                                                                         \
        __auto_type function = real;                                          \
        if (RUNTIME_CALLS_FROM(runtime_core))                                 \
            return function arguments;                                        \
        struct block block;                                                   \
        condition_begin(&block, CALL_##call, (uintptr_t)condition,            \
                        mutex_name((pthread_mutex_t *)mutex), flags, CALLER); \
        int result = function arguments;                                      \
        block_end_on_unwinding();                                             \
        condition_end(&block, result != 0);                                   \
        return result;                                                        \
    }

#define WAKE_HOOK(name, real, call, type, count)                             \
    EXPORT int name(type *condition)                                         \
    {                                                                        \
        if (!RUNTIME_CALLS_FROM(runtime_core))                               \
            wake_sleepers((uintptr_t)condition, CALL_##call, count, CALLER); \
        return real(condition);                                              \
    }

#define CLASSIC_HOOKS(layout, at, version)                                                         \
    WAIT_HOOK(versioned_##layout##_wait, REAL_VERSION(pthread_cond_wait, version),                 \
              PTHREAD_COND_WAIT, 0, (pthread_cond_t * condition, pthread_mutex_t * mutex),         \
              (condition, mutex))                                                                  \
    WAIT_HOOK(versioned_##layout##_timedwait, REAL_VERSION(pthread_cond_timedwait, version),       \
              PTHREAD_COND_TIMEDWAIT, LOG_TIMED,                                                   \
              (pthread_cond_t * condition, pthread_mutex_t * mutex, const struct timespec *until), \
              (condition, mutex, until))                                                           \
    WAKE_HOOK(versioned_##layout##_signal, REAL_VERSION(pthread_cond_signal, version),             \
              PTHREAD_COND_SIGNAL, pthread_cond_t, 1)                                              \
    WAKE_HOOK(versioned_##layout##_broadcast, REAL_VERSION(pthread_cond_broadcast, version),       \
              PTHREAD_COND_BROADCAST, pthread_cond_t, UINT32_MAX)                                  \
    EXPORT_AS(versioned_##layout##_wait, "pthread_cond_wait" at version);                          \
    EXPORT_AS(versioned_##layout##_timedwait, "pthread_cond_timedwait" at version);                \
    EXPORT_AS(versioned_##layout##_signal, "pthread_cond_signal" at version);                      \
    EXPORT_AS(versioned_##layout##_broadcast, "pthread_cond_broadcast" at version)

CLASSIC_HOOKS(old, "@", ARCH_OLDEST_VERSION);
CLASSIC_HOOKS(new, "@@", ARCH_CONDITION_VERSION);

WAIT_HOOK(pthread_cond_clockwait, REAL(pthread_cond_clockwait), PTHREAD_COND_CLOCKWAIT, LOG_TIMED,
          (pthread_cond_t * condition, pthread_mutex_t *mutex, clockid_t clock,
           const struct timespec *until),
          (condition, mutex, clock, until))
WAIT_HOOK(cnd_wait, REAL(cnd_wait), CND_WAIT, 0, (cnd_t * condition, mtx_t *mutex),
          (condition, mutex))
WAIT_HOOK(cnd_timedwait, REAL(cnd_timedwait), CND_TIMEDWAIT, LOG_TIMED,
          (cnd_t * condition, mtx_t *mutex, const struct timespec *until),
          (condition, mutex, until))
WAKE_HOOK(cnd_signal, REAL(cnd_signal), CND_SIGNAL, cnd_t, 1)
WAKE_HOOK(cnd_broadcast, REAL(cnd_broadcast), CND_BROADCAST, cnd_t, UINT32_MAX)
