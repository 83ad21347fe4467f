#include "host/owner.h"

#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>

#include "host/sys.h"

/* A mutex's owner while it is inherited from a dead thread, and the kind of one that has none. */
enum { OWNER_INCONSISTENT = INT_MAX, KIND_ELIDED = 256 };
/* A free read-write lock is in the phase of whoever had it last. */
enum { FREE_AFTER_READ = 0, FREE_AFTER_WRITE = 1, ONE_READER = 8 };

enum comparison { EQUAL, UNEQUAL, UNMAPPED, UNKNOWN };

static enum comparison compare(struct claim claim, const void *word, uint32_t value)
{
    if (claim.is_mapped)
        return LOAD(*(const uint32_t *)word) == value ? EQUAL : UNEQUAL;
    /* With nobody to wake or move it only compares, and cannot fault however the host unmaps. */
    long result = SYS(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, value);
    return result == 0         ? EQUAL
           : result == -EAGAIN ? UNEQUAL
           : result == -EFAULT ? UNMAPPED
                               : UNKNOWN;
}

static bool is(struct claim claim, const void *word, uint32_t value)
{
    enum comparison comparison = compare(claim, word, value);
    return comparison == EQUAL || comparison == UNMAPPED;
}

static bool is_not(struct claim claim, const void *word, uint32_t value)
{
    enum comparison comparison = compare(claim, word, value);
    return comparison == UNEQUAL || comparison == UNMAPPED;
}

/* An address can have been either kind of lock since it was named, so both are asked. */
bool owner_denies(struct claim claim)
{
    const pthread_mutex_t *mutex = claim.lock;
    const pthread_rwlock_t *rwlock = claim.lock;
    if (claim.to_read)
        return compare(claim, &rwlock->__data.__readers, ONE_READER) != EQUAL &&
               (is(claim, &rwlock->__data.__readers, FREE_AFTER_READ) ||
                is(claim, &rwlock->__data.__readers, FREE_AFTER_WRITE));
    return is_not(claim, &mutex->__data.__owner, claim.tid) &&
           is_not(claim, &rwlock->__data.__cur_writer, claim.tid) &&
           is_not(claim, &mutex->__data.__owner, OWNER_INCONSISTENT) &&
           is_not(claim, &mutex->__data.__kind, KIND_ELIDED);
}
