/* Read-write locks. `mode` is LOG_HOLD_READ or 0. */
#include "hooks/glibc_locks.h"
#include "hooks/hook.h"
#include "record/misuse.h"
#include "record/spin.h"

static int call_real(pthread_rwlock_t *lock, struct lock_call call)
{
    switch (call.call) {
    case CALL_PTHREAD_RWLOCK_RDLOCK:
        return REAL(pthread_rwlock_rdlock)(lock);
    case CALL_PTHREAD_RWLOCK_TIMEDRDLOCK:
        return REAL(pthread_rwlock_timedrdlock)(lock, call.deadline);
    case CALL_PTHREAD_RWLOCK_CLOCKRDLOCK:
        return REAL(pthread_rwlock_clockrdlock)(lock, call.clock, call.deadline);
    case CALL_PTHREAD_RWLOCK_TIMEDWRLOCK:
        return REAL(pthread_rwlock_timedwrlock)(lock, call.deadline);
    case CALL_PTHREAD_RWLOCK_CLOCKWRLOCK:
        return REAL(pthread_rwlock_clockwrlock)(lock, call.clock, call.deadline);
    default:
        return REAL(pthread_rwlock_wrlock)(lock);
    }
}

INLINE int try_real(pthread_rwlock_t *lock, unsigned mode)
{
    return mode ? REAL(pthread_rwlock_tryrdlock)(lock) : REAL(pthread_rwlock_trywrlock)(lock);
}

static enum call try_call(unsigned mode)
{
    return mode ? CALL_PTHREAD_RWLOCK_TRYRDLOCK : CALL_PTHREAD_RWLOCK_TRYWRLOCK;
}

static int wait_for(pthread_rwlock_t *lock, struct acquire *acquire, struct lock_call call,
                    unsigned flags)
{
    acquire_wait(acquire, acquire->lock, flags, LOAD(lock->__data.__cur_writer));
    int result = call_real(lock, call);
    acquire_end(acquire, hook_outcome(result));
    return result;
}

/* `is_taken` if a try has failed already. */
static OUT_OF_LINE int lock_untimed(pthread_rwlock_t *lock, unsigned mode, bool is_taken)
{
    struct lock_call call = {.call =
                                 mode ? CALL_PTHREAD_RWLOCK_RDLOCK : CALL_PTHREAD_RWLOCK_WRLOCK};
    struct acquire acquire;
    acquire_begin(&acquire, rwlock_name(lock), call.call, mode, CALLER);
    if (!acquire.thread)
        return call_real(lock, call);
    if (is_taken || try_real(lock, mode) != 0)
        return wait_for(lock, &acquire, call, 0);
    acquire_end(&acquire, ACQUIRE_TAKEN);
    return 0;
}

/* For these locks glibc checks the deadline first, too. */
static bool has_good_deadline(struct lock_call call)
{
    return hook_has_good_clock(call) &&
           (!call.deadline || (unsigned long)call.deadline->tv_nsec < 1000000000);
}

static int lock_timed(pthread_rwlock_t *lock, unsigned mode, struct lock_call call,
                      struct caller caller)
{
    struct acquire acquire;
    acquire_begin(&acquire, rwlock_name(lock), call.call, mode | LOG_HOLD_TRIED, caller);
    if (!acquire.thread)
        return call_real(lock, call);
    if (!has_good_deadline(call) || try_real(lock, mode) != 0)
        return wait_for(lock, &acquire, call, LOG_TIMED);
    acquire_end(&acquire, ACQUIRE_TAKEN);
    return 0;
}

static OUT_OF_LINE int try_slowly(pthread_rwlock_t *lock, unsigned mode)
{
    struct acquire acquire;
    struct lock_name name = rwlock_name(lock);
    acquire_begin(&acquire, name, try_call(mode), mode | LOG_HOLD_TRIED, CALLER);
    int result = try_real(lock, mode);
    acquire_end(&acquire, hook_outcome(result));
    if (result == EBUSY)
        spin_count_try(name, try_call(mode), CALLER);
    return result;
}

static OUT_OF_LINE int count_failure(pthread_rwlock_t *lock, unsigned mode, int result)
{
    spin_count_try(rwlock_name(lock), try_call(mode), CALLER);
    return result;
}

INLINE int take(pthread_rwlock_t *lock, unsigned mode, bool only_try)
{
    struct thread *thread = thread_self;
    struct lock known;
    unsigned flags = mode | (only_try ? LOG_HOLD_TRIED : 0);
    if (UNLIKELY(LOAD(lock->__data.__shared) ||
                 !acquire_is_quick(thread, (uintptr_t)lock, flags, &known)))
        return only_try ? try_slowly(lock, mode) : lock_untimed(lock, mode, false);
    int result = mode ? REAL_RESOLVED(pthread_rwlock_tryrdlock)(lock)
                      : REAL_RESOLVED(pthread_rwlock_trywrlock)(lock);
    if (UNLIKELY(result))
        return only_try ? count_failure(lock, mode, result) : lock_untimed(lock, mode, true);
    return acquire_quickly(thread, known, __builtin_return_address(0), flags);
}

#define HOOKS_FOR(suffix, SUFFIX, mode)                                                        \
    EXPORT int pthread_rwlock_##suffix(pthread_rwlock_t *lock)                                 \
    {                                                                                          \
        return take(lock, mode, false);                                                        \
    }                                                                                          \
    EXPORT int pthread_rwlock_try##suffix(pthread_rwlock_t *lock)                              \
    {                                                                                          \
        return take(lock, mode, true);                                                         \
    }                                                                                          \
    EXPORT int pthread_rwlock_timed##suffix(pthread_rwlock_t *lock,                            \
                                            const struct timespec *deadline)                   \
    {                                                                                          \
        struct lock_call call = {CALL_PTHREAD_RWLOCK_TIMED##SUFFIX, CLOCK_REALTIME, deadline}; \
        return lock_timed(lock, mode, call, CALLER);                                           \
    }                                                                                          \
    EXPORT int pthread_rwlock_clock##suffix(pthread_rwlock_t *lock, clockid_t clock,           \
                                            const struct timespec *deadline)                   \
    {                                                                                          \
        struct lock_call call = {CALL_PTHREAD_RWLOCK_CLOCK##SUFFIX, clock, deadline};          \
        return lock_timed(lock, mode, call, CALLER);                                           \
    }

HOOKS_FOR(rdlock, RDLOCK, LOG_HOLD_READ)
HOOKS_FOR(wrlock, WRLOCK, 0)

static OUT_OF_LINE int unlock_slowly(pthread_rwlock_t *lock)
{
    struct release release;
    release_begin(&release, rwlock_name(lock), rwlock_doubt(lock), CALLER);
    int result = REAL(pthread_rwlock_unlock)(lock);
    release_end(&release, CALLER);
    return result;
}

EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
    if (LIKELY(release_quickly((uintptr_t)lock)))
        return REAL_RESOLVED(pthread_rwlock_unlock)(lock);
    return unlock_slowly(lock);
}

EXPORT int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes)
{
    int result = REAL(pthread_rwlock_init)(lock, attributes);
    if (result == 0)
        locks_create(rwlock_name(lock), CALLER);
    return result;
}

EXPORT int pthread_rwlock_destroy(pthread_rwlock_t *lock)
{
    /* glibc does not look at the lock here, so a host may get away with a bad pointer. */
    if (locks_find((struct lock_name){.address = (uintptr_t)lock}).origin &&
        rwlock_looks_taken(lock))
        misuse_check_destroy(rwlock_name(lock), true, CALLER);
    locks_destroy((uintptr_t)lock);
    return REAL(pthread_rwlock_destroy)(lock);
}
