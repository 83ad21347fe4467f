/* Spin locks, and the yield of a home-made one. */
#include <sched.h>

#include "hooks/hook.h"
#include "record/misuse.h"
#include "record/release.h"
#include "record/spin.h"

static struct lock_name name_of(pthread_spinlock_t *lock)
{
    return (struct lock_name){(uintptr_t)lock, LOG_SPIN_LOCK, 0};
}

/* `is_taken` if a try has failed already. */
static OUT_OF_LINE int lock_slowly(pthread_spinlock_t *lock, bool is_taken)
{
    struct acquire acquire;
    acquire_begin(&acquire, name_of(lock), CALL_PTHREAD_SPIN_LOCK, 0, CALLER);
    int result = 0;
    if (!acquire.thread || is_taken || REAL(pthread_spin_trylock)(lock) != 0) {
        if (acquire.thread)
            acquire_wait(&acquire, acquire.lock, 0, 0);
        result = REAL(pthread_spin_lock)(lock);
    }
    acquire_end(&acquire, hook_outcome(result));
    return result;
}

EXPORT int pthread_spin_lock(pthread_spinlock_t *lock)
{
    struct thread *thread = thread_self;
    struct lock known;
    if (UNLIKELY(!acquire_is_quick(thread, (uintptr_t)lock, 0, &known)))
        return lock_slowly(lock, false);
    if (UNLIKELY(REAL_RESOLVED(pthread_spin_trylock)(lock)))
        return lock_slowly(lock, true);
    return acquire_quickly(thread, known, __builtin_return_address(0), 0);
}

static OUT_OF_LINE int try_slowly(pthread_spinlock_t *lock)
{
    struct acquire acquire;
    acquire_begin(&acquire, name_of(lock), CALL_PTHREAD_SPIN_TRYLOCK, LOG_HOLD_TRIED, CALLER);
    int result = REAL(pthread_spin_trylock)(lock);
    acquire_end(&acquire, hook_outcome(result));
    if (result == EBUSY)
        spin_count_try(name_of(lock), CALL_PTHREAD_SPIN_TRYLOCK, CALLER);
    return result;
}

static OUT_OF_LINE int count_failure(pthread_spinlock_t *lock, int result)
{
    spin_count_try(name_of(lock), CALL_PTHREAD_SPIN_TRYLOCK, CALLER);
    return result;
}

EXPORT int pthread_spin_trylock(pthread_spinlock_t *lock)
{
    struct thread *thread = thread_self;
    struct lock known;
    if (UNLIKELY(!acquire_is_quick(thread, (uintptr_t)lock, LOG_HOLD_TRIED, &known)))
        return try_slowly(lock);
    int result = REAL_RESOLVED(pthread_spin_trylock)(lock);
    if (UNLIKELY(result))
        return count_failure(lock, result);
    return acquire_quickly(thread, known, __builtin_return_address(0), LOG_HOLD_TRIED);
}

static OUT_OF_LINE int unlock_slowly(pthread_spinlock_t *lock)
{
    struct release release;
    release_begin(&release, name_of(lock),
                  arch_spin_lock_is_free(lock) ? RELEASE_FREE : RELEASE_TAKEN, CALLER);
    int result = REAL(pthread_spin_unlock)(lock);
    release_end(&release, CALLER);
    return result;
}

EXPORT int pthread_spin_unlock(pthread_spinlock_t *lock)
{
    if (LIKELY(release_quickly((uintptr_t)lock)))
        return REAL_RESOLVED(pthread_spin_unlock)(lock);
    return unlock_slowly(lock);
}

EXPORT int pthread_spin_init(pthread_spinlock_t *lock, int shared)
{
    int result = REAL(pthread_spin_init)(lock, shared);
    if (result == 0)
        locks_create(name_of(lock), CALLER);
    return result;
}

EXPORT int pthread_spin_destroy(pthread_spinlock_t *lock)
{
    if (locks_find(name_of(lock)).origin && !arch_spin_lock_is_free(lock))
        misuse_check_destroy(name_of(lock), true, CALLER);
    locks_destroy((uintptr_t)lock);
    return REAL(pthread_spin_destroy)(lock);
}

EXPORT int sched_yield(void)
{
    spin_count_yield(CALLER);
    return REAL(sched_yield)();
}

EXPORT void thrd_yield(void)
{
    spin_count_yield(CALLER);
    REAL(thrd_yield)();
}
