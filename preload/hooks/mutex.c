/* Mutexes. A C11 mutex is a pthread one with other result codes. */
#include "arch/cache.h"
#include "hooks/glibc_locks.h"
#include "hooks/hook.h"
#include "record/burst.h"
#include "record/misuse.h"
#include "record/spin.h"

static bool is_c11(enum call call)
{
    return call == CALL_MTX_LOCK || call == CALL_MTX_TRYLOCK || call == CALL_MTX_TIMEDLOCK;
}

INLINE int try_real(pthread_mutex_t *mutex, enum call call)
{
    return is_c11(call) ? REAL(mtx_trylock)((mtx_t *)mutex) : REAL(pthread_mutex_trylock)(mutex);
}

INLINE int call_real(pthread_mutex_t *mutex, struct lock_call call, bool is_timed)
{
    if (!is_timed)
        return is_c11(call.call) ? REAL(mtx_lock)((mtx_t *)mutex) : REAL(pthread_mutex_lock)(mutex);
    if (is_c11(call.call))
        return REAL(mtx_timedlock)((mtx_t *)mutex, call.deadline);
    if (call.call == CALL_PTHREAD_MUTEX_CLOCKLOCK)
        return REAL(pthread_mutex_clocklock)(mutex, call.clock, call.deadline);
    return REAL(pthread_mutex_timedlock)(mutex, call.deadline);
}

static enum acquire_outcome outcome_of(enum call call, int result)
{
    return is_c11(call) && result == thrd_timedout ? ACQUIRE_GAVE_UP : hook_outcome(result);
}

/* `is_taken` if a try has failed already. */
INLINE int lock_slowly(pthread_mutex_t *mutex, struct lock_call call, bool is_timed, bool is_taken,
                       struct caller caller)
{
    struct acquire acquire;
    acquire_begin(&acquire, mutex_name(mutex), call.call, is_timed ? LOG_HOLD_TRIED : 0, caller);
    if (!acquire.thread)
        return call_real(mutex, call, is_timed);
    if (!is_taken && mutex_may_be_tried(mutex) && hook_has_good_clock(call)) {
        is_taken = REAL(pthread_mutex_trylock)(mutex) != 0;
        if (!is_taken) {
            acquire_end(&acquire, ACQUIRE_TAKEN);
            return 0;
        }
    }
    uint32_t owner = LOAD(mutex->__data.__owner);
    bool recurses =
        acquire.is_reentry && (LOAD(mutex->__data.__kind) & MUTEX_TYPE) == PTHREAD_MUTEX_RECURSIVE;
    if (!recurses)
        acquire_wait(&acquire, acquire.lock,
                     (is_timed ? LOG_TIMED : 0) |
                         (is_taken || mutex_looks_taken(mutex) ? 0 : LOG_UNSURE),
                     owner & ~FUTEX_TID_MASK ? 0 : owner);
    int result = call_real(mutex, call, is_timed);
    acquire_end(&acquire, outcome_of(call.call, result));
    return result;
}

/* The hot path ends in a jump to one of these, so it needs no frame pointer for CALLER. Where the
 * compiler makes it a call, the walk skips the extra frame. */
static OUT_OF_LINE int lock_untimed(pthread_mutex_t *mutex, enum call call, bool is_taken)
{
    return lock_slowly(mutex, (struct lock_call){.call = call}, false, is_taken, CALLER);
}

static OUT_OF_LINE int lock_timed(pthread_mutex_t *mutex, struct lock_call call,
                                  struct caller caller)
{
    struct thread *thread = thread_self;
    struct lock known;
    bool is_quick = mutex_is_simple(mutex) && hook_has_good_clock(call) &&
                    acquire_is_quick(thread, (uintptr_t)mutex, LOG_HOLD_TRIED, &known);
    if (is_quick && REAL_RESOLVED(pthread_mutex_trylock)(mutex) == 0)
        return acquire_quickly(thread, known, (const void *)*caller.return_slot, LOG_HOLD_TRIED);
    return lock_slowly(mutex, call, true, is_quick, caller);
}

static OUT_OF_LINE int count_failure(pthread_mutex_t *mutex, enum call call, int result)
{
    spin_count_try(mutex_name(mutex), call, CALLER);
    return result;
}

static OUT_OF_LINE int try_slowly(pthread_mutex_t *mutex, enum call call)
{
    if (RUNTIME_CALLS_FROM(runtime_core))
        return try_real(mutex, call);
    struct acquire acquire;
    struct lock_name name = mutex_name(mutex);
    acquire_begin(&acquire, name, call, LOG_HOLD_TRIED, CALLER);
    int result = try_real(mutex, call);
    acquire_end(&acquire, hook_outcome(result));
    if (result == (is_c11(call) ? thrd_busy : EBUSY))
        spin_count_try(name, call, CALLER);
    return result;
}

/* The cases that are common enough to be spared the slow path. */
static HOT OUT_OF_LINE int lock_otherwise(pthread_mutex_t *mutex, enum call call)
{
    if (RUNTIME_CALLS_FROM(runtime_core))
        return call_real(mutex, (struct lock_call){.call = call}, false);
    struct thread *thread = thread_self;
    struct held *held = held_innermost(thread, (uintptr_t)mutex);
    if (held && mutex_may_be_reentered(mutex, thread->slot->tid) &&
        REAL_RESOLVED(pthread_mutex_trylock)(mutex) == 0)
        return acquire_again(held);
    return lock_untimed(mutex, call, false);
}

INLINE int lock(pthread_mutex_t *mutex, enum call call)
{
    arch_prefetch_to_write(mutex);
    struct thread *thread = thread_self;
    struct lock known;
    if (UNLIKELY(!mutex_is_simple(mutex) || !acquire_is_quick(thread, (uintptr_t)mutex, 0, &known)))
        return lock_otherwise(mutex, call);
    if (UNLIKELY(REAL_RESOLVED(pthread_mutex_trylock)(mutex)))
        return lock_untimed(mutex, call, true);
    return acquire_quickly(thread, known, __builtin_return_address(0), 0);
}

INLINE int try_lock(pthread_mutex_t *mutex, enum call call)
{
    arch_prefetch_to_write(mutex);
    struct thread *thread = thread_self;
    struct lock known;
    if (UNLIKELY(!mutex_is_simple(mutex) ||
                 !acquire_is_quick(thread, (uintptr_t)mutex, LOG_HOLD_TRIED, &known)))
        return try_slowly(mutex, call);
    int result = try_real(mutex, call);
    if (UNLIKELY(result))
        return count_failure(mutex, call, result);
    return acquire_quickly(thread, known, __builtin_return_address(0), LOG_HOLD_TRIED);
}

INLINE int unlock_real(pthread_mutex_t *mutex, bool c11)
{
    return c11 ? REAL(mtx_unlock)((mtx_t *)mutex) : REAL(pthread_mutex_unlock)(mutex);
}

static OUT_OF_LINE int unlock_slowly(pthread_mutex_t *mutex, bool c11)
{
    struct release release;
    release_begin(&release, mutex_name(mutex), mutex_doubt(mutex), CALLER);
    int result = unlock_real(mutex, c11);
    release.may_coast = true;
    release_end(&release, CALLER);
    return result;
}

/* Returns whether all is recorded, so that only the real call is left. */
INLINE bool release_early(pthread_mutex_t *mutex, const void *site)
{
    struct thread *thread = thread_self;
    /* Through a tail call, a runtime's lock can have been taken from what looked like other code.
     */
    if (thread->held_top == thread->held_floor)
        return runtime_code_has(&runtime_core, (uintptr_t)site);
    struct held *top = held_innermost(thread, (uintptr_t)mutex);
    if (!top)
        return release_out_of_turn((uintptr_t)mutex);
    return held_unnest(top) || burst_end_coasting(thread, top, site, mutex_has_sleepers(mutex));
}

static HOT OUT_OF_LINE int unlock_otherwise(pthread_mutex_t *mutex, bool c11)
{
    if (release_early(mutex, __builtin_return_address(0)))
        return unlock_real(mutex, c11);
    return unlock_slowly(mutex, c11);
}

EXPORT HOT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    return lock(mutex, CALL_PTHREAD_MUTEX_LOCK);
}

EXPORT HOT int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    return try_lock(mutex, CALL_PTHREAD_MUTEX_TRYLOCK);
}

EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline)
{
    return lock_timed(
        mutex, (struct lock_call){CALL_PTHREAD_MUTEX_TIMEDLOCK, CLOCK_REALTIME, deadline}, CALLER);
}

EXPORT int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                                   const struct timespec *deadline)
{
    return lock_timed(mutex, (struct lock_call){CALL_PTHREAD_MUTEX_CLOCKLOCK, clock, deadline},
                      CALLER);
}

EXPORT HOT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    if (LIKELY(release_quickly((uintptr_t)mutex)))
        return REAL_RESOLVED(pthread_mutex_unlock)(mutex);
    return unlock_otherwise(mutex, false);
}

EXPORT int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    int result = REAL(pthread_mutex_init)(mutex, attributes);
    if (result == 0)
        locks_create(mutex_name(mutex), CALLER);
    return result;
}

static OUT_OF_LINE int destroy_taken(pthread_mutex_t *mutex, struct caller caller)
{
    struct lock_name name = mutex_name(mutex);
    int result = REAL(pthread_mutex_destroy)(mutex);
    misuse_check_destroy(name, result == 0, caller);
    if (result == 0)
        locks_destroy(name.address);
    return result;
}

EXPORT int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    if (UNLIKELY(mutex_looks_taken(mutex)))
        return destroy_taken(mutex, CALLER);
    int result = REAL(pthread_mutex_destroy)(mutex);
    if (result == 0)
        locks_destroy((uintptr_t)mutex);
    return result;
}

EXPORT int mtx_lock(mtx_t *mutex)
{
    return lock((pthread_mutex_t *)mutex, CALL_MTX_LOCK);
}

EXPORT int mtx_trylock(mtx_t *mutex)
{
    return try_lock((pthread_mutex_t *)mutex, CALL_MTX_TRYLOCK);
}

EXPORT int mtx_timedlock(mtx_t *mutex, const struct timespec *deadline)
{
    return lock_timed((pthread_mutex_t *)mutex,
                      (struct lock_call){CALL_MTX_TIMEDLOCK, CLOCK_REALTIME, deadline}, CALLER);
}

EXPORT int mtx_unlock(mtx_t *mutex)
{
    if (LIKELY(release_quickly((uintptr_t)mutex)))
        return REAL_RESOLVED(mtx_unlock)(mutex);
    return unlock_otherwise((pthread_mutex_t *)mutex, true);
}

EXPORT int mtx_init(mtx_t *mutex, int type)
{
    int result = REAL(mtx_init)(mutex, type);
    if (result == thrd_success)
        locks_create(mutex_name((pthread_mutex_t *)mutex), CALLER);
    return result;
}

EXPORT void mtx_destroy(mtx_t *mutex)
{
    if (mutex_looks_taken((pthread_mutex_t *)mutex))
        misuse_check_destroy(mutex_name((pthread_mutex_t *)mutex), true, CALLER);
    REAL(mtx_destroy)(mutex);
    locks_destroy((uintptr_t)mutex);
}
