/* Hosts that use the rarer kinds of lock, and the corners of the common ones. */
#include <semaphore.h>
#include <sys/mman.h>
#include <threads.h>

#include "host.h"

static pthread_mutex_t mutex;

struct kind {
    int type, robust, protocol, shared;
};

static int init_mutex(pthread_mutex_t *lock, struct kind kind)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, kind.type);
    pthread_mutexattr_setrobust(&attributes, kind.robust);
    pthread_mutexattr_setprotocol(&attributes, kind.protocol);
    pthread_mutexattr_setpshared(&attributes, kind.shared);
    return pthread_mutex_init(lock, &attributes);
}

static void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

static void *die_holding(void *lock)
{
    OBSERVE(pthread_mutex_lock(lock));
    return NULL;
}

static void recovers_robust_mutexes(void)
{
    init_mutex(&mutex, (struct kind){.robust = PTHREAD_MUTEX_ROBUST});
    join_thread(start_thread(die_holding, &mutex));
    OBSERVE(pthread_mutex_lock(&mutex));
    OBSERVE(pthread_mutex_consistent(&mutex));
    OBSERVE(pthread_mutex_unlock(&mutex));

    join_thread(start_thread(die_holding, &mutex));
    OBSERVE(pthread_mutex_lock(&mutex));
    OBSERVE(pthread_mutex_unlock(&mutex));
    /* It is now unrecoverable, and a trylock would leave it locked. */
    OBSERVE(pthread_mutex_lock(&mutex));
    OBSERVE(pthread_mutex_lock(&mutex));
    OBSERVE(pthread_mutex_destroy(&mutex));
}

static void recovers_from_a_killed_process(void)
{
    pthread_mutex_t *lock = shared_memory(sizeof *lock);
    init_mutex(lock,
               (struct kind){.robust = PTHREAD_MUTEX_ROBUST, .shared = PTHREAD_PROCESS_SHARED});
    leave_proof();
    pid_t child = fork();
    if (child == 0) {
        die_holding(lock);
        leave_proof();
        raise(SIGKILL);
    }
    await_child(child);
    OBSERVE(pthread_mutex_lock(lock));
    OBSERVE(pthread_mutex_consistent(lock));
    OBSERVE(pthread_mutex_unlock(lock));
}

static void *unlock_as_a_stranger(UNUSED void *unused)
{
    OBSERVE(pthread_mutex_trylock(&mutex));
    OBSERVE(pthread_mutex_unlock(&mutex));
    return NULL;
}

static void relies_on_error_checking(void)
{
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    init_mutex(&mutex, (struct kind){.type = PTHREAD_MUTEX_ERRORCHECK});
    OBSERVE(pthread_mutex_unlock(&mutex));
    OBSERVE(pthread_cond_wait(&condition, &mutex));
    OBSERVE(pthread_mutex_lock(&mutex));
    OBSERVE(pthread_mutex_lock(&mutex));
    join_thread(start_thread(unlock_as_a_stranger, NULL));
    OBSERVE(pthread_mutex_destroy(&mutex));
    OBSERVE(pthread_mutex_unlock(&mutex));

    pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
    OBSERVE(pthread_rwlock_wrlock(&rwlock));
    OBSERVE(pthread_rwlock_wrlock(&rwlock));
    OBSERVE(pthread_rwlock_rdlock(&rwlock));
    OBSERVE(pthread_rwlock_unlock(&rwlock));
    OBSERVE(pthread_join(pthread_self(), NULL));
}

static void locks_recursively(void)
{
    init_mutex(&mutex, (struct kind){.type = PTHREAD_MUTEX_RECURSIVE});
    for (int i = 0; i < 70000; i++)
        CHECK((i % 2 ? pthread_mutex_trylock(&mutex) : pthread_mutex_lock(&mutex)) == 0);
    for (int i = 0; i < 70000; i++)
        CHECK(pthread_mutex_unlock(&mutex) == 0);
    OBSERVE(pthread_mutex_destroy(&mutex));
}

struct contest {
    pthread_mutex_t lock;
    pid_t tid;
    long total;
};

static void *add_under_lock(void *argument)
{
    struct contest *contest = argument;
    for (int i = 0; i < 5000; i++) {
        CHECK(pthread_mutex_lock(&contest->lock) == 0);
        contest->total++;
        CHECK(pthread_mutex_unlock(&contest->lock) == 0);
    }
    return NULL;
}

static void *announce_and_add(void *contest)
{
    announce_tid(&((struct contest *)contest)->tid);
    return add_under_lock(contest);
}

static void join_contest(struct contest *contest)
{
    await_asleep(&contest->tid);
    pthread_mutex_unlock(&contest->lock);
    add_under_lock(contest);
}

static void contends_for_each_kind(void)
{
    static const struct kind kinds[] = {
        {.protocol = PTHREAD_PRIO_INHERIT},
        {.protocol = PTHREAD_PRIO_INHERIT, .robust = PTHREAD_MUTEX_ROBUST},
        {.robust = PTHREAD_MUTEX_ROBUST},
        {.type = PTHREAD_MUTEX_RECURSIVE},
        {.type = PTHREAD_MUTEX_ERRORCHECK},
        {.type = PTHREAD_MUTEX_ADAPTIVE_NP},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct contest contest = {0};
        REQUIRE(init_mutex(&contest.lock, kinds[i]) == 0);
        pthread_mutex_lock(&contest.lock);
        pthread_t thread = start_thread(announce_and_add, &contest);
        join_contest(&contest);
        join_thread(thread);
        note("total %ld, destroyed with %d", contest.total, pthread_mutex_destroy(&contest.lock));
    }
}

static void shares_a_mutex_between_processes(void)
{
    struct contest *contest = shared_memory(sizeof *contest);
    init_mutex(&contest->lock, (struct kind){.shared = PTHREAD_PROCESS_SHARED});
    pthread_mutex_lock(&contest->lock);
    pid_t child = fork();
    if (child == 0) {
        announce_and_add(contest);
        _exit(0);
    }
    join_contest(contest);
    await_child(child);
    note("total %ld", contest->total);
}

static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static mtx_t c11_mutex;

#define OBSERVE_LOCK(call, unlock) \
    do {                           \
        int result;                \
        OBSERVE(result = (call));  \
        if (result == 0)           \
            (unlock);              \
    } while (0)

static void *try_bad_times(UNUSED void *unused)
{
    static const struct timespec times[] = {{0, -1}, {0, 1000000000}, {-1, 0}, {1, 0}};
    for (const struct timespec *time = times; time < times + COUNT_OF(times); time++) {
        OBSERVE_LOCK(pthread_mutex_timedlock(&mutex, time), pthread_mutex_unlock(&mutex));
        OBSERVE_LOCK(pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, time),
                     pthread_mutex_unlock(&mutex));
        OBSERVE_LOCK(pthread_mutex_clocklock(&mutex, -5, time), pthread_mutex_unlock(&mutex));
        OBSERVE_LOCK(pthread_rwlock_timedrdlock(&rwlock, time), pthread_rwlock_unlock(&rwlock));
        OBSERVE_LOCK(pthread_rwlock_timedwrlock(&rwlock, time), pthread_rwlock_unlock(&rwlock));
        OBSERVE_LOCK(pthread_rwlock_clockrdlock(&rwlock, -5, time), pthread_rwlock_unlock(&rwlock));
        OBSERVE_LOCK(pthread_rwlock_clockwrlock(&rwlock, -5, time), pthread_rwlock_unlock(&rwlock));
        OBSERVE_LOCK(mtx_timedlock(&c11_mutex, time), mtx_unlock(&c11_mutex));

        sem_t semaphore;
        sem_init(&semaphore, 0, 1);
        OBSERVE(sem_timedwait(&semaphore, time));
        OBSERVE(sem_clockwait(&semaphore, -5, time));
        OBSERVE(sem_clockwait(&semaphore, CLOCK_MONOTONIC, time));

        pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
        pthread_mutex_t own = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
        pthread_mutex_lock(&own);
        OBSERVE(pthread_cond_timedwait(&condition, &own, time));
        OBSERVE(pthread_cond_clockwait(&condition, &own, -5, time));
        OBSERVE(pthread_mutex_unlock(&own));
    }
    return NULL;
}

static void passes_bad_timeouts(void)
{
    mtx_init(&c11_mutex, mtx_timed);
    try_bad_times(NULL);
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&rwlock);
    mtx_lock(&c11_mutex);
    join_thread(start_thread(try_bad_times, NULL));
    mtx_unlock(&c11_mutex);
    pthread_rwlock_unlock(&rwlock);
    pthread_mutex_unlock(&mutex);
}

/* The last of two owners unmaps the object, perhaps while the other is still inside its call. */
struct counted {
    pthread_mutex_t mutex;
    pthread_rwlock_t rwlock;
    sem_t done;
    int owners;
};

enum { OBJECTS = 3000 };
static struct counted *objects[OBJECTS];
static int arrivals;

static void drop(struct counted *object, int way)
{
    way ? pthread_rwlock_wrlock(&object->rwlock) : pthread_mutex_lock(&object->mutex);
    bool last = --object->owners == 0;
    way ? pthread_rwlock_unlock(&object->rwlock) : pthread_mutex_unlock(&object->mutex);
    if (last)
        munmap(object, sizeof *object);
}

static void *drop_each(void *is_poster)
{
    for (int i = 0; i < OBJECTS; i++) {
        step_advance(&arrivals);
        for (int spins = 0;
             spins < 5000 && __atomic_load_n(&arrivals, __ATOMIC_SEQ_CST) < 2 * i + 2;)
            spins++;
        if (i % 3 < 2) {
            drop(objects[i], i % 3);
        } else if (is_poster) {
            sem_post(&objects[i]->done);
        } else {
            sem_wait(&objects[i]->done);
            munmap(objects[i], sizeof *objects[i]);
        }
    }
    return NULL;
}

static void unmaps_locks_as_they_are_released(void)
{
    for (int i = 0; i < OBJECTS; i++) {
        objects[i] = shared_memory(sizeof *objects[i]);
        objects[i]->owners = 2;
        sem_init(&objects[i]->done, 0, 0);
    }
    pthread_t thread = start_thread(drop_each, objects);
    drop_each(NULL);
    join_thread(thread);
}

static void holds_thousands_of_locks(void)
{
    enum { COUNT = 5000 };
    pthread_mutex_t *locks = calloc(COUNT, sizeof *locks);
    for (int stride = 1; stride < COUNT; stride += 2498) {
        for (int i = 0; i < COUNT; i++)
            pthread_mutex_lock(&locks[i]);
        usleep(1000);
        for (int i = 0; i < COUNT; i++)
            pthread_mutex_unlock(&locks[i * stride % COUNT]);
    }
    free(locks);
}

/* Some programs compare, copy or checksum the memory that holds a lock. */
static void inspects_its_locks(void)
{
    static const pthread_mutex_t unused = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_init(&mutex, NULL);
    pthread_mutex_lock(&mutex);
    usleep(1000);
    pthread_mutex_unlock(&mutex);
    OBSERVE(memcmp((const char *)&mutex, (const char *)&unused, sizeof mutex));
}

HOSTS(HOST(recovers_robust_mutexes), HOST(recovers_from_a_killed_process),
      HOST(relies_on_error_checking), HOST(locks_recursively), HOST(contends_for_each_kind),
      HOST(shares_a_mutex_between_processes), HOST(passes_bad_timeouts),
      HOST(unmaps_locks_as_they_are_released), HOST(holds_thousands_of_locks),
      HOST(inspects_its_locks))
