/* What glibc's locks say of themselves. These only read, and only before an unlock. */
#pragma once

#include <linux/futex.h>
#include <pthread.h>

#include "record/release.h"

/* Bits of a mutex's kind, which are part of glibc's ABI through its static initialisers. */
enum {
    MUTEX_TYPE = 3,
    MUTEX_ROBUST = 16,
    MUTEX_INHERITS = 32,
    MUTEX_PROTECTS = 64,
    MUTEX_SHARED = 128,
    MUTEX_ELISION = 256 | 512,
};
enum { RWLOCK_WRITE_PHASE = 1, RWLOCK_WRITER = 2, RWLOCK_READER_SHIFT = 3 };

/* Trying it first changes nothing. A destroyed mutex's kind is -1. */
INLINE bool mutex_may_be_tried(const pthread_mutex_t *mutex)
{
    return !(LOAD(mutex->__data.__kind) & ~(MUTEX_TYPE | MUTEX_ELISION | MUTEX_SHARED));
}

/* Private, safe to try, and no recursive mutex that somebody holds. */
INLINE bool mutex_is_simple(const pthread_mutex_t *mutex)
{
    return !((LOAD(mutex->__data.__kind) & ~(MUTEX_TYPE | MUTEX_ELISION)) |
             LOAD(mutex->__data.__count));
}

/* Private, recursive and held by that thread. */
INLINE bool mutex_may_be_reentered(const pthread_mutex_t *mutex, uint32_t tid)
{
    return (LOAD(mutex->__data.__kind) & ~MUTEX_ELISION) == PTHREAD_MUTEX_RECURSIVE &&
           (uint32_t)LOAD(mutex->__data.__owner) == tid;
}

INLINE bool mutex_looks_taken(const pthread_mutex_t *mutex)
{
    int word = LOAD(mutex->__data.__lock), kind = LOAD(mutex->__data.__kind);
    /* A priority ceiling is kept in the word's high bits. */
    return kind & MUTEX_PROTECTS ? word & 3 : word & FUTEX_TID_MASK;
}

/* For a simple mutex. A holder that barged in sees this only once a sleeper has run and lost. */
INLINE bool mutex_has_sleepers(const pthread_mutex_t *mutex)
{
    return LOAD(mutex->__data.__lock) > 1;
}

INLINE struct lock_name mutex_name(const pthread_mutex_t *mutex)
{
    int kind = LOAD(mutex->__data.__kind);
    /* glibc marks every robust mutex as shared; the mapping decides whether it is. */
    return (struct lock_name){(uintptr_t)mutex, LOG_MUTEX,
                              kind < 0 ? 0
                                       : (kind & MUTEX_SHARED ? LOCK_SHARED : 0) |
                                             (kind & MUTEX_ROBUST ? LOCK_ROBUST : 0)};
}

INLINE enum release_doubt mutex_doubt(const pthread_mutex_t *mutex)
{
    int kind = LOAD(mutex->__data.__kind) & ~MUTEX_SHARED;
    kind &= ~MUTEX_ELISION;
    if (kind != PTHREAD_MUTEX_TIMED_NP && kind != PTHREAD_MUTEX_ADAPTIVE_NP)
        return RELEASE_CHECKED;
    return mutex_looks_taken(mutex) ? RELEASE_TAKEN : RELEASE_FREE;
}

INLINE bool rwlock_looks_taken(const pthread_rwlock_t *lock)
{
    unsigned state = LOAD(lock->__data.__readers);
    return state & RWLOCK_WRITER || state >> RWLOCK_READER_SHIFT;
}

/* One of several readers may be this thread, by a hold that was not seen, as before a fork. */
INLINE enum release_doubt rwlock_doubt(const pthread_rwlock_t *lock)
{
    unsigned state = LOAD(lock->__data.__readers);
    if (!(state & RWLOCK_WRITE_PHASE) && state >> RWLOCK_READER_SHIFT > 1)
        return RELEASE_BY_ANYONE;
    return rwlock_looks_taken(lock) ? RELEASE_TAKEN : RELEASE_FREE;
}

INLINE struct lock_name rwlock_name(const pthread_rwlock_t *lock)
{
    return (struct lock_name){(uintptr_t)lock, LOG_RWLOCK,
                              LOAD(lock->__data.__shared) ? LOCK_SHARED : 0};
}
