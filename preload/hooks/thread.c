/* Creating, naming and joining threads. */
#include "hooks/hook.h"
#include "record/offspring.h"

EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument)
{
    struct creation creation = offspring_begin_thread(CALLER);
    int result = REAL(pthread_create)(handle, attributes, start, argument);
    if (result == 0)
        offspring_end_thread(creation, handle);
    return result;
}

EXPORT int thrd_create(thrd_t *handle, thrd_start_t start, void *argument)
{
    struct creation creation = offspring_begin_thread(CALLER);
    int result = REAL(thrd_create)(handle, start, argument);
    if (result == thrd_success)
        offspring_end_thread(creation, handle);
    return result;
}

EXPORT int pthread_setname_np(pthread_t handle, const char *name)
{
    int result = REAL(pthread_setname_np)(handle, name);
    if (result == 0)
        thread_rename(handle, name);
    return result;
}

BLOCKING_HOOK(int, pthread_join, (pthread_t handle, void **value), (handle, value),
              BEGIN(PTHREAD_JOIN, handle, 0), result != 0)
BLOCKING_HOOK(int, pthread_timedjoin_np,
              (pthread_t handle, void **value, const struct timespec *until),
              (handle, value, until), BEGIN(PTHREAD_TIMEDJOIN_NP, handle, until ? LOG_TIMED : 0),
              result != 0)
BLOCKING_HOOK(int, pthread_clockjoin_np,
              (pthread_t handle, void **value, clockid_t clock, const struct timespec *until),
              (handle, value, clock, until),
              BEGIN(PTHREAD_CLOCKJOIN_NP, handle, until ? LOG_TIMED : 0), result != 0)
BLOCKING_HOOK(int, thrd_join, (thrd_t handle, int *value), (handle, value),
              BEGIN(THRD_JOIN, handle, 0), result != thrd_success)
