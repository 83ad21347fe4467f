/* Threads that wait in a cycle, and healthy ones that look as if they did. None ends by itself. */
#include <fcntl.h>
#include <stdbool.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#include "scenario.h"

static pthread_mutex_t lock_a = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lock_b = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t all_hold;

struct pair {
    pthread_mutex_t *first, *second;
};

static NOINLINE void *take_both(void *argument)
{
    const struct pair *pair = argument;
    pthread_mutex_lock(pair->first);
    pthread_barrier_wait(&all_hold);
    pthread_mutex_lock(pair->second);
    return NULL;
}

static NOINLINE void *queue_behind(void *lock)
{
    pthread_barrier_wait(&all_hold);
    pthread_mutex_lock(lock);
    return NULL;
}

static struct pair a_then_b = {&lock_a, &lock_b}, b_then_a = {&lock_b, &lock_a};

static void two_mutexes(void)
{
    pthread_barrier_init(&all_hold, NULL, 5);
    start("forward", take_both, &a_then_b);
    start("backward", take_both, &b_then_a);
    for (int i = 0; i < 3; i++)
        start("bystander", queue_behind, &lock_a);
    wait_to_be_killed();
}

static void ring(void)
{
    enum { SEATS = 40 };
    static struct pair seats[SEATS];
    pthread_mutex_t *forks = calloc(SEATS, sizeof(pthread_mutex_t));
    pthread_barrier_init(&all_hold, NULL, SEATS);
    for (int i = 0; i < SEATS; i++) {
        seats[i] = (struct pair){&forks[i], &forks[(i + 1) % SEATS]};
        start("diner", take_both, &seats[i]);
    }
    wait_to_be_killed();
}

static NOINLINE void relock(void)
{
    pthread_mutex_lock(&lock_a);
    pthread_mutex_lock(&lock_a);
}

static NOINLINE void upgrade(void)
{
    pthread_rwlock_rdlock(&table_lock);
    pthread_rwlock_wrlock(&table_lock);
}

static NOINLINE void *read_then_lock(void *unused)
{
    pthread_rwlock_rdlock(&table_lock);
    pthread_barrier_wait(&all_hold);
    pthread_mutex_lock(&lock_a);
    return unused;
}

static NOINLINE void reader_and_writer(void)
{
    pthread_barrier_init(&all_hold, NULL, 2);
    start("reader", read_then_lock, NULL);
    pthread_mutex_lock(&lock_a);
    pthread_barrier_wait(&all_hold);
    pthread_rwlock_wrlock(&table_lock);
}

static NOINLINE void *write_table(void *lock)
{
    pthread_rwlock_wrlock(lock);
    return NULL;
}

static NOINLINE void reread_behind_writer(void)
{
    static pthread_rwlock_t fair_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    pthread_rwlock_rdlock(&fair_lock);
    start("writer", write_table, &fair_lock);
    while (pthread_rwlock_tryrdlock(&fair_lock) == 0) {
        pthread_rwlock_unlock(&fair_lock);
        usleep(1000);
    }
    pthread_rwlock_rdlock(&fair_lock);
}

static NOINLINE void join_under_lock(void)
{
    pthread_barrier_init(&all_hold, NULL, 1);
    pthread_mutex_lock(&lock_a);
    run_to_end("worker", queue_behind, &lock_a);
}

static void oddly_named(void)
{
    pthread_barrier_init(&all_hold, NULL, 1);
    pthread_mutex_lock(&lock_a);
    run_to_end("\033[2J\"\n\xff", queue_behind, &lock_a);
}

static pthread_cond_t stop_wanted = PTHREAD_COND_INITIALIZER;
static bool stop;

static NOINLINE void *await_stop(void *unused)
{
    pthread_mutex_lock(&lock_a);
    pthread_barrier_wait(&all_hold);
    while (!stop)
        pthread_cond_wait(&stop_wanted, &lock_a);
    pthread_mutex_unlock(&lock_a);
    return unused;
}

static NOINLINE void join_a_condition_waiter(void)
{
    pthread_barrier_init(&all_hold, NULL, 2);
    pthread_t worker = start("worker", await_stop, NULL);
    pthread_barrier_wait(&all_hold);
    pthread_mutex_lock(&lock_a);
    stop = true;
    pthread_cond_broadcast(&stop_wanted);
    pthread_join(worker, NULL);
}

static NOINLINE void lock_file(const char *path)
{
    flock(open(path, O_CREAT | O_RDWR, 0600), LOCK_EX);
}

static void *shared_memory(size_t size)
{
    return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static pthread_barrier_t *shared_barrier(void)
{
    pthread_barrier_t *barrier = shared_memory(sizeof *barrier);
    pthread_barrierattr_t attributes;
    pthread_barrierattr_init(&attributes);
    pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(barrier, &attributes, 2);
    return barrier;
}

static void files(void)
{
    pthread_barrier_t *both_hold = shared_barrier();
    bool child = fork() == 0;
    lock_file(child ? "a.lock" : "b.lock");
    pthread_barrier_wait(both_hold);
    lock_file(child ? "b.lock" : "a.lock");
}

static void shared_mutexes(void)
{
    pthread_barrier_t *both_hold = shared_barrier();
    pthread_mutex_t *locks = shared_memory(2 * sizeof(pthread_mutex_t));
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&locks[0], &attributes);
    pthread_mutex_init(&locks[1], &attributes);
    bool child = fork() == 0;
    pthread_mutex_lock(&locks[child]);
    pthread_barrier_wait(both_hold);
    pthread_mutex_lock(&locks[!child]);
}

static void child_wants_parents_file(void)
{
    lock_file("a.lock");
    pid_t child = fork();
    if (child == 0)
        lock_file("a.lock");
    else
        waitpid(child, NULL, 0);
}

static NOINLINE void *hold_for_life(void *lock)
{
    pthread_mutex_lock(lock);
    pthread_barrier_wait(&all_hold);
    wait_to_be_killed();
    return NULL;
}

static void held_at_fork(void)
{
    pthread_barrier_init(&all_hold, NULL, 2);
    start("holder", hold_for_life, &lock_a);
    pthread_barrier_wait(&all_hold);
    if (fork() == 0)
        pthread_mutex_lock(&lock_a);
    wait_to_be_killed();
}

static void relock_after_fork(void)
{
    pthread_mutex_lock(&lock_a);
    if (fork() == 0)
        pthread_mutex_lock(&lock_a);
    wait_to_be_killed();
}

/* ---- Healthy ---- */

/* The thread that forked still has the lock in the child, and may yet release it. */
static void inherited_and_wanted(void)
{
    pthread_barrier_init(&all_hold, NULL, 1);
    pthread_mutex_lock(&lock_a);
    if (fork() == 0)
        start("waiter", queue_behind, &lock_a);
    wait_to_be_killed();
}

static void timed_cycle(void)
{
    pthread_barrier_init(&all_hold, NULL, 2);
    start("forward", take_both, &a_then_b);
    pthread_mutex_lock(&lock_b);
    pthread_barrier_wait(&all_hold);
    pthread_mutex_timedlock(&lock_a, &(struct timespec){.tv_sec = time(NULL) + 3600});
}

static void chain(void)
{
    pthread_barrier_init(&all_hold, NULL, 3);
    pthread_mutex_lock(&lock_b);
    start("forward", take_both, &a_then_b);
    start("bystander", queue_behind, &lock_a);
    pthread_barrier_wait(&all_hold);
    sleep(3600);
}

static NOINLINE void *release_a(void *unused)
{
    pthread_mutex_unlock(&lock_a);
    return unused;
}

/* The second lock call waits for another thread's unlock, as it would on a semaphore. */
static void mutex_as_semaphore(void)
{
    pthread_mutex_lock(&lock_a);
    run_to_end("releaser", release_a, NULL);
    relock();
}

/* Converting a flock lets go of it first, so these two wait for the parent and not each other. */
static void flock_upgrades(void)
{
    pthread_barrier_t *both_hold = shared_barrier();
    flock(open("a.lock", O_CREAT | O_RDWR, 0600), LOCK_SH);
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            int file = open("a.lock", O_RDWR);
            flock(file, LOCK_SH);
            pthread_barrier_wait(both_hold);
            flock(file, LOCK_EX);
        }
    }
    wait_to_be_killed();
}

/* Each process holds a byte of one file, and they wait in a line that ends at the parent. */
static void byte_ranges(void)
{
    pthread_barrier_t *both_hold = shared_barrier();
    int file = open("a.lock", O_CREAT | O_RDWR, 0600);
    fcntl(file, F_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_start = 0, .l_len = 1});
    for (int i = 1; i <= 2; i++) {
        if (fork() == 0) {
            fcntl(file, F_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_start = i, .l_len = 1});
            pthread_barrier_wait(both_hold);
            fcntl(file, F_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_start = i - 1, .l_len = 1});
        }
    }
    wait_to_be_killed();
}

enum { BUSY_LOCKS = 4 };
static pthread_mutex_t busy_locks[BUSY_LOCKS];

static NOINLINE void *churn(void *unused)
{
    for (unsigned round = 0;; round++) {
        pthread_mutex_lock(&busy_locks[round % 2]);
        pthread_mutex_lock(&busy_locks[2 + round / 2 % 2]);
        pthread_mutex_unlock(&busy_locks[round % 2]);
        usleep(20);
        pthread_mutex_unlock(&busy_locks[2 + round / 2 % 2]);
    }
    return unused;
}

static void busy(void)
{
    for (int i = 0; i < 8; i++)
        start("churn", churn, NULL);
    say("busy");
    wait_to_be_killed();
}

PLAY_SCENARIOS(SCENARIO(two_mutexes), SCENARIO(ring), SCENARIO(held_at_fork),
               SCENARIO(relock_after_fork), SCENARIO(inherited_and_wanted), SCENARIO(relock),
               SCENARIO(upgrade), SCENARIO(reader_and_writer), SCENARIO(reread_behind_writer),
               SCENARIO(join_under_lock), SCENARIO(join_a_condition_waiter), SCENARIO(files),
               SCENARIO(shared_mutexes), SCENARIO(child_wants_parents_file), SCENARIO(timed_cycle),
               SCENARIO(chain), SCENARIO(mutex_as_semaphore), SCENARIO(flock_upgrades),
               SCENARIO(byte_ranges), SCENARIO(busy), SCENARIO(oddly_named))
