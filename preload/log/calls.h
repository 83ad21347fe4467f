/* The calls that a log can name. Part of the format: add rows at the end only. */
#pragma once

enum call_family {
    FAMILY_NONE,
    FAMILY_LOCK,      /* asks for a lock: the call of a wait */
    FAMILY_WAKE,      /* signals, posts or wakes */
    FAMILY_CONDITION, /* the object is the condition */
    FAMILY_SEMAPHORE, /* the object is the semaphore */
    FAMILY_BARRIER,   /* the object is the barrier */
    FAMILY_FUTEX,     /* the object is the futex word */
    FAMILY_JOIN,      /* the object is the other thread's handle */
    FAMILY_CHILD,     /* the object is the child's pid, or 0 for any */
    FAMILY_SLEEP,
    FAMILY_POLL,
    FAMILY_CONNECT,
    FAMILY_ACCEPT,
    FAMILY_LOOKUP,
    FAMILY_INPUT,
    FAMILY_OUTPUT,
    FAMILY_OPEN,
    FAMILY_SYNC,
};

/* Fortified and 64-bit spellings are logged under the plain name. */
#define LOG_CALLS(X)                                                         \
    X(NONE, "none", FAMILY_NONE)                                             \
    X(PTHREAD_MUTEX_LOCK, "pthread_mutex_lock", FAMILY_LOCK)                 \
    X(PTHREAD_MUTEX_TRYLOCK, "pthread_mutex_trylock", FAMILY_LOCK)           \
    X(PTHREAD_MUTEX_TIMEDLOCK, "pthread_mutex_timedlock", FAMILY_LOCK)       \
    X(PTHREAD_MUTEX_CLOCKLOCK, "pthread_mutex_clocklock", FAMILY_LOCK)       \
    X(MTX_LOCK, "mtx_lock", FAMILY_LOCK)                                     \
    X(MTX_TRYLOCK, "mtx_trylock", FAMILY_LOCK)                               \
    X(MTX_TIMEDLOCK, "mtx_timedlock", FAMILY_LOCK)                           \
    X(PTHREAD_RWLOCK_RDLOCK, "pthread_rwlock_rdlock", FAMILY_LOCK)           \
    X(PTHREAD_RWLOCK_TRYRDLOCK, "pthread_rwlock_tryrdlock", FAMILY_LOCK)     \
    X(PTHREAD_RWLOCK_TIMEDRDLOCK, "pthread_rwlock_timedrdlock", FAMILY_LOCK) \
    X(PTHREAD_RWLOCK_CLOCKRDLOCK, "pthread_rwlock_clockrdlock", FAMILY_LOCK) \
    X(PTHREAD_RWLOCK_WRLOCK, "pthread_rwlock_wrlock", FAMILY_LOCK)           \
    X(PTHREAD_RWLOCK_TRYWRLOCK, "pthread_rwlock_trywrlock", FAMILY_LOCK)     \
    X(PTHREAD_RWLOCK_TIMEDWRLOCK, "pthread_rwlock_timedwrlock", FAMILY_LOCK) \
    X(PTHREAD_RWLOCK_CLOCKWRLOCK, "pthread_rwlock_clockwrlock", FAMILY_LOCK) \
    X(PTHREAD_SPIN_LOCK, "pthread_spin_lock", FAMILY_LOCK)                   \
    X(PTHREAD_SPIN_TRYLOCK, "pthread_spin_trylock", FAMILY_LOCK)             \
    X(FLOCK, "flock", FAMILY_LOCK)                                           \
    X(FCNTL, "fcntl", FAMILY_LOCK)                                           \
    X(LOCKF, "lockf", FAMILY_LOCK)                                           \
    X(PTHREAD_COND_SIGNAL, "pthread_cond_signal", FAMILY_WAKE)               \
    X(PTHREAD_COND_BROADCAST, "pthread_cond_broadcast", FAMILY_WAKE)         \
    X(CND_SIGNAL, "cnd_signal", FAMILY_WAKE)                                 \
    X(CND_BROADCAST, "cnd_broadcast", FAMILY_WAKE)                           \
    X(SEM_POST, "sem_post", FAMILY_WAKE)                                     \
    X(FUTEX_WAKE, "futex_wake", FAMILY_WAKE)                                 \
    X(PTHREAD_COND_WAIT, "pthread_cond_wait", FAMILY_CONDITION)              \
    X(PTHREAD_COND_TIMEDWAIT, "pthread_cond_timedwait", FAMILY_CONDITION)    \
    X(PTHREAD_COND_CLOCKWAIT, "pthread_cond_clockwait", FAMILY_CONDITION)    \
    X(CND_WAIT, "cnd_wait", FAMILY_CONDITION)                                \
    X(CND_TIMEDWAIT, "cnd_timedwait", FAMILY_CONDITION)                      \
    X(SEM_WAIT, "sem_wait", FAMILY_SEMAPHORE)                                \
    X(SEM_TIMEDWAIT, "sem_timedwait", FAMILY_SEMAPHORE)                      \
    X(SEM_CLOCKWAIT, "sem_clockwait", FAMILY_SEMAPHORE)                      \
    X(PTHREAD_BARRIER_WAIT, "pthread_barrier_wait", FAMILY_BARRIER)          \
    X(FUTEX, "futex", FAMILY_FUTEX)                                          \
    X(PTHREAD_JOIN, "pthread_join", FAMILY_JOIN)                             \
    X(PTHREAD_TIMEDJOIN_NP, "pthread_timedjoin_np", FAMILY_JOIN)             \
    X(PTHREAD_CLOCKJOIN_NP, "pthread_clockjoin_np", FAMILY_JOIN)             \
    X(THRD_JOIN, "thrd_join", FAMILY_JOIN)                                   \
    X(WAIT, "wait", FAMILY_CHILD)                                            \
    X(WAITPID, "waitpid", FAMILY_CHILD)                                      \
    X(WAITID, "waitid", FAMILY_CHILD)                                        \
    X(WAIT3, "wait3", FAMILY_CHILD)                                          \
    X(WAIT4, "wait4", FAMILY_CHILD)                                          \
    X(SYSTEM, "system", FAMILY_CHILD)                                        \
    X(PCLOSE, "pclose", FAMILY_CHILD)                                        \
    X(SLEEP, "sleep", FAMILY_SLEEP)                                          \
    X(USLEEP, "usleep", FAMILY_SLEEP)                                        \
    X(NANOSLEEP, "nanosleep", FAMILY_SLEEP)                                  \
    X(CLOCK_NANOSLEEP, "clock_nanosleep", FAMILY_SLEEP)                      \
    X(THRD_SLEEP, "thrd_sleep", FAMILY_SLEEP)                                \
    X(PAUSE, "pause", FAMILY_SLEEP)                                          \
    X(SIGSUSPEND, "sigsuspend", FAMILY_SLEEP)                                \
    X(SIGWAIT, "sigwait", FAMILY_SLEEP)                                      \
    X(SIGWAITINFO, "sigwaitinfo", FAMILY_SLEEP)                              \
    X(SIGTIMEDWAIT, "sigtimedwait", FAMILY_SLEEP)                            \
    X(SCHED_YIELD, "sched_yield", FAMILY_SLEEP)                              \
    X(POLL, "poll", FAMILY_POLL)                                             \
    X(PPOLL, "ppoll", FAMILY_POLL)                                           \
    X(SELECT, "select", FAMILY_POLL)                                         \
    X(PSELECT, "pselect", FAMILY_POLL)                                       \
    X(EPOLL_WAIT, "epoll_wait", FAMILY_POLL)                                 \
    X(EPOLL_PWAIT, "epoll_pwait", FAMILY_POLL)                               \
    X(EPOLL_PWAIT2, "epoll_pwait2", FAMILY_POLL)                             \
    X(CONNECT, "connect", FAMILY_CONNECT)                                    \
    X(ACCEPT, "accept", FAMILY_ACCEPT)                                       \
    X(ACCEPT4, "accept4", FAMILY_ACCEPT)                                     \
    X(GETADDRINFO, "getaddrinfo", FAMILY_LOOKUP)                             \
    X(GETNAMEINFO, "getnameinfo", FAMILY_LOOKUP)                             \
    X(GETHOSTBYNAME, "gethostbyname", FAMILY_LOOKUP)                         \
    X(GETHOSTBYNAME_R, "gethostbyname_r", FAMILY_LOOKUP)                     \
    X(RECV, "recv", FAMILY_INPUT)                                            \
    X(RECVFROM, "recvfrom", FAMILY_INPUT)                                    \
    X(RECVMSG, "recvmsg", FAMILY_INPUT)                                      \
    X(RECVMMSG, "recvmmsg", FAMILY_INPUT)                                    \
    X(READ, "read", FAMILY_INPUT)                                            \
    X(READV, "readv", FAMILY_INPUT)                                          \
    X(PREAD, "pread", FAMILY_INPUT)                                          \
    X(PREADV, "preadv", FAMILY_INPUT)                                        \
    X(PREADV2, "preadv2", FAMILY_INPUT)                                      \
    X(FREAD, "fread", FAMILY_INPUT)                                          \
    X(FGETS, "fgets", FAMILY_INPUT)                                          \
    X(GETLINE, "getline", FAMILY_INPUT)                                      \
    X(GETDELIM, "getdelim", FAMILY_INPUT)                                    \
    X(SEND, "send", FAMILY_OUTPUT)                                           \
    X(SENDTO, "sendto", FAMILY_OUTPUT)                                       \
    X(SENDMSG, "sendmsg", FAMILY_OUTPUT)                                     \
    X(SENDMMSG, "sendmmsg", FAMILY_OUTPUT)                                   \
    X(SENDFILE, "sendfile", FAMILY_OUTPUT)                                   \
    X(SPLICE, "splice", FAMILY_OUTPUT)                                       \
    X(COPY_FILE_RANGE, "copy_file_range", FAMILY_OUTPUT)                     \
    X(WRITE, "write", FAMILY_OUTPUT)                                         \
    X(WRITEV, "writev", FAMILY_OUTPUT)                                       \
    X(PWRITE, "pwrite", FAMILY_OUTPUT)                                       \
    X(PWRITEV, "pwritev", FAMILY_OUTPUT)                                     \
    X(PWRITEV2, "pwritev2", FAMILY_OUTPUT)                                   \
    X(FWRITE, "fwrite", FAMILY_OUTPUT)                                       \
    X(FPUTS, "fputs", FAMILY_OUTPUT)                                         \
    X(FFLUSH, "fflush", FAMILY_OUTPUT)                                       \
    X(FCLOSE, "fclose", FAMILY_OUTPUT)                                       \
    X(OPEN, "open", FAMILY_OPEN)                                             \
    X(OPENAT, "openat", FAMILY_OPEN)                                         \
    X(CREAT, "creat", FAMILY_OPEN)                                           \
    X(FOPEN, "fopen", FAMILY_OPEN)                                           \
    X(FSYNC, "fsync", FAMILY_SYNC)                                           \
    X(FDATASYNC, "fdatasync", FAMILY_SYNC)                                   \
    X(SYNC, "sync", FAMILY_SYNC)                                             \
    X(SYNCFS, "syncfs", FAMILY_SYNC)                                         \
    X(SYNC_FILE_RANGE, "sync_file_range", FAMILY_SYNC)                       \
    X(MSYNC, "msync", FAMILY_SYNC)                                           \
    X(MONITOR_ENTER, "monitorenter", FAMILY_LOCK)                            \
    X(REENTRANT_LOCK, "ReentrantLock.lock", FAMILY_LOCK)                     \
    X(READ_WRITE_LOCK, "ReentrantReadWriteLock.lock", FAMILY_LOCK)           \
    X(STAMPED_LOCK, "StampedLock.lock", FAMILY_LOCK)                         \
    X(CONDITION_AWAIT, "Condition.await", FAMILY_CONDITION)                  \
    X(SEMAPHORE_ACQUIRE, "Semaphore.acquire", FAMILY_SEMAPHORE)              \
    X(LATCH_AWAIT, "CountDownLatch.await", FAMILY_SEMAPHORE)                 \
    X(FUTURE_JOIN, "CompletableFuture.join", FAMILY_SEMAPHORE)               \
    X(FUTURE_GET, "Future.get", FAMILY_SEMAPHORE)                            \
    X(PARK, "LockSupport.park", FAMILY_FUTEX)                                \
    X(AWAIT_WORK, "Executor.awaitWork", FAMILY_CONDITION)                    \
    X(OBJECT_WAIT, "Object.wait", FAMILY_CONDITION)                          \
    X(THREAD_JOIN, "Thread.join", FAMILY_JOIN)                               \
    X(THREAD_SLEEP, "Thread.sleep", FAMILY_SLEEP)

enum call {
#define CALL_CONSTANT(constant, name, family) CALL_##constant,
    LOG_CALLS(CALL_CONSTANT)
#undef CALL_CONSTANT
        CALL_COUNT
};
