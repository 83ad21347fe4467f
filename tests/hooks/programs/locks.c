/* locks CALL contend|fail: asks by CALL for a lock that main holds, then takes it 100 times alone.
 * With `fail`, main holds on until the call has given up. Prints the times that it measured. */
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <threads.h>

#include "support/handshake.h"

enum { HOLD_US = 40000, QUIET_TAKES = 100 };

static pthread_mutex_t the_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t the_rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t the_spin_lock;
static mtx_t the_mtx;
static int the_file;

static const char *call;
static bool fails;
static struct {
    pid_t tid;
    int done;
    uint64_t wait_ns;
} * waiter;

static bool is(const char *name)
{
    return strcmp(call, name) == 0;
}

static bool starts(const char *prefix)
{
    return strncmp(call, prefix, strlen(prefix)) == 0;
}

static bool locks_a_file(void)
{
    return is("flock") || is("fcntl") || is("lockf");
}

static int set_record_lock(short type)
{
    return fcntl(the_file, F_SETLKW, &(struct flock){.l_type = type});
}

static NOINLINE int take_exclusively(void)
{
    return starts("pthread_mutex")    ? pthread_mutex_lock(&the_mutex)
           : starts("pthread_rwlock") ? pthread_rwlock_wrlock(&the_rwlock)
           : starts("pthread_spin")   ? pthread_spin_lock(&the_spin_lock)
           : starts("mtx")            ? mtx_lock(&the_mtx)
           : is("flock")              ? flock(the_file, LOCK_EX)
           : is("lockf")              ? lockf(the_file, F_LOCK, 0)
                                      : set_record_lock(F_WRLCK);
}

static NOINLINE int let_go(void)
{
    return starts("pthread_mutex")    ? pthread_mutex_unlock(&the_mutex)
           : starts("pthread_rwlock") ? pthread_rwlock_unlock(&the_rwlock)
           : starts("pthread_spin")   ? pthread_spin_unlock(&the_spin_lock)
           : starts("mtx")            ? mtx_unlock(&the_mtx)
           : is("flock")              ? flock(the_file, LOCK_UN)
           : is("lockf")              ? lockf(the_file, F_ULOCK, 0)
                                      : set_record_lock(F_UNLCK);
}

static NOINLINE int take_by_call(void)
{
    long ms = fails ? HOLD_US / 1000 : 50000;
    struct timespec real = deadline_in_ms(CLOCK_REALTIME, ms);
    struct timespec steady = deadline_in_ms(CLOCK_MONOTONIC, ms);
#define FORM(function, ...) \
    if (is(#function))      \
    return function(__VA_ARGS__)
    FORM(pthread_mutex_trylock, &the_mutex);
    FORM(pthread_mutex_timedlock, &the_mutex, &real);
    FORM(pthread_mutex_clocklock, &the_mutex, CLOCK_MONOTONIC, &steady);
    FORM(mtx_trylock, &the_mtx);
    FORM(mtx_timedlock, &the_mtx, &real);
    FORM(pthread_rwlock_rdlock, &the_rwlock);
    FORM(pthread_rwlock_tryrdlock, &the_rwlock);
    FORM(pthread_rwlock_timedrdlock, &the_rwlock, &real);
    FORM(pthread_rwlock_clockrdlock, &the_rwlock, CLOCK_MONOTONIC, &steady);
    FORM(pthread_rwlock_trywrlock, &the_rwlock);
    FORM(pthread_rwlock_timedwrlock, &the_rwlock, &real);
    FORM(pthread_rwlock_clockwrlock, &the_rwlock, CLOCK_MONOTONIC, &steady);
    FORM(pthread_spin_trylock, &the_spin_lock);
    return take_exclusively();
}

static NOINLINE void *victim(UNUSED void *unused)
{
    announce_tid(&waiter->tid);
    uint64_t start_ns = now_ns();
    int result = take_by_call();
    waiter->wait_ns = now_ns() - start_ns;
    CHECK((result != 0) == fails);
    CHECK(fails || let_go() == 0);
    step_advance(&waiter->done);
    return NULL;
}

static void open_the_file(void)
{
    the_file = open("the.lock", O_RDWR | O_CREAT, 0600);
    CHECK(the_file >= 0);
}

/* A thread that has burnt this much has got past the start of the call. */
static void await_spinning(pthread_t thread)
{
    clockid_t clock;
    CHECK(pthread_getcpuclockid(thread, &clock) == 0);
    for (struct timespec used = {0}; used.tv_nsec < 30000000; unseen_sleep_us(1000))
        clock_gettime(clock, &used);
}

static NOINLINE void culprit(void)
{
    uint64_t before_ns = now_ns();
    CHECK(take_exclusively() == 0);
    uint64_t taken_ns = now_ns();
    pthread_t thread = 0;
    if (!locks_a_file()) {
        thread = start_thread(victim, NULL);
    } else if (fork() == 0) {
        open_the_file();
        victim(NULL);
        exit(0);
    }
    uint64_t least_ns = 0;
    if (fails) {
        step_await(&waiter->done, 1);
    } else {
        starts("pthread_spin") ? await_spinning(thread) : await_asleep(&waiter->tid);
        uint64_t waiting_ns = now_ns();
        unseen_sleep_us(HOLD_US);
        least_ns = now_ns() - waiting_ns;
    }
    uint64_t held_ns = now_ns() - taken_ns;
    CHECK(let_go() == 0);
    uint64_t most_held_ns = now_ns() - before_ns;
    CHECK(thread ? !join_thread(thread) : wait(NULL) > 0);
    printf("{\"wait\": {\"least_ns\": %lu, \"most_ns\": %lu},"
           " \"hold\": {\"least_ns\": %lu, \"most_ns\": %lu}}\n",
           least_ns, waiter->wait_ns, held_ns, most_held_ns);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    call = argv[1];
    fails = strcmp(argv[2], "fail") == 0;
    waiter = mmap(NULL, sizeof *waiter, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(pthread_spin_init(&the_spin_lock, 0) == 0 && mtx_init(&the_mtx, mtx_timed) == 0);
    open_the_file();
    culprit();
    for (int i = 0; i < QUIET_TAKES; i++)
        CHECK(take_by_call() == 0 && let_go() == 0);
    CHECK(pthread_mutex_destroy(&the_mutex) == 0 && pthread_rwlock_destroy(&the_rwlock) == 0);
    CHECK(pthread_spin_destroy(&the_spin_lock) == 0);
    mtx_destroy(&the_mtx);
    return 0;
}
