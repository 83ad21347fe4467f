/* Semaphores and barriers. */
#include <semaphore.h>

#include "hooks/hook.h"
#include "record/wake.h"

#define SEMAPHORE_HOOK(name, call, flags, parameters, arguments)                               \
    BLOCKING_HOOK(int, name, parameters, arguments,                                            \
                  block_begin_sleep(&block, CALL_##call, (uintptr_t)semaphore, flags, CALLER), \
                  result != 0)

SEMAPHORE_HOOK(sem_wait, SEM_WAIT, 0, (sem_t * semaphore), (semaphore))
SEMAPHORE_HOOK(sem_timedwait, SEM_TIMEDWAIT, LOG_TIMED,
               (sem_t * semaphore, const struct timespec *until), (semaphore, until))
SEMAPHORE_HOOK(sem_clockwait, SEM_CLOCKWAIT, LOG_TIMED,
               (sem_t * semaphore, clockid_t clock, const struct timespec *until),
               (semaphore, clock, until))

EXPORT int sem_trywait(sem_t *semaphore)
{
    int result = REAL(sem_trywait)(semaphore);
    if (result == 0)
        wake_take_back((uintptr_t)semaphore);
    return result;
}

EXPORT int sem_post(sem_t *semaphore)
{
    wake_sleepers((uintptr_t)semaphore, CALL_SEM_POST, 1, CALLER);
    return REAL(sem_post)(semaphore);
}

/* Each arrival says that it woke the others, and the last one is right. */
EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    struct block block;
    wake_sleepers((uintptr_t)barrier, CALL_PTHREAD_BARRIER_WAIT, 0, CALLER);
    block_begin_sleep(&block, CALL_PTHREAD_BARRIER_WAIT, (uintptr_t)barrier, 0, CALLER);
    int result = REAL(pthread_barrier_wait)(barrier);
    block_end(&block, false);
    return result;
}
