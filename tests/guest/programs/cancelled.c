/* Hosts that cancel threads in, and just before, each kind of call. */
#include <linux/futex.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "host.h"

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static sem_t empty, plenty;
static int quiet[2], full[2], listener, epoll;
static FILE *stream;
static pid_t child;
static pthread_t main_thread;
static struct timespec far_off, an_hour = {3600, 0};
static char byte, line[8];

#define SLEEPING_CALLS(X)                                                                   \
    X(cond_wait, pthread_cond_wait(&condition, &mutex))                                     \
    X(cond_timedwait, pthread_cond_timedwait(&condition, &mutex, &far_off))                 \
    X(cond_clockwait, pthread_cond_clockwait(&condition, &mutex, CLOCK_REALTIME, &far_off)) \
    X(sem_wait, sem_wait(&empty))                                                           \
    X(sem_timedwait, sem_timedwait(&empty, &far_off))                                       \
    X(join, pthread_join(main_thread, NULL))                                                \
    X(sleep, sleep(3600))                                                                   \
    X(nanosleep, nanosleep(&an_hour, NULL))                                                 \
    X(clock_nanosleep, clock_nanosleep(CLOCK_MONOTONIC, 0, &an_hour, NULL))                 \
    X(pause, pause())                                                                       \
    X(read, read(quiet[0], &byte, 1))                                                       \
    X(recv, recv(quiet[0], &byte, 1, 0))                                                    \
    X(write, write(full[0], &byte, 1))                                                      \
    X(send, send(full[0], &byte, 1, 0))                                                     \
    X(accept, accept(listener, NULL, NULL))                                                 \
    X(poll, poll(NULL, 0, -1))                                                              \
    X(select, select(0, NULL, NULL, NULL, NULL))                                            \
    X(epoll_wait, epoll_wait(epoll, &(struct epoll_event){0}, 1, -1))                       \
    X(fgets, fgets(line, sizeof line, stream))                                              \
    X(open, open("fifo", O_RDONLY))                                                         \
    X(waitpid, waitpid(child, NULL, 0))

/* None of these sleeps. Some must act on a pending cancellation, and the others must not. */
#define QUICK_CALLS(X)                                                                    \
    X(sem_wait_on_plenty, sem_wait(&plenty))                                              \
    X(sem_post, sem_post(&plenty))                                                        \
    X(lock, pthread_mutex_lock(&plain) | pthread_mutex_unlock(&plain))                    \
    X(rdlock, pthread_rwlock_rdlock(&rwlock) | pthread_rwlock_unlock(&rwlock))            \
    X(signal, pthread_cond_signal(&condition))                                            \
    X(futex, syscall(SYS_futex, &(int){0}, FUTEX_WAIT, 0, &(struct timespec){0, 500000})) \
    X(flock, flock(STDOUT_FILENO, LOCK_EX) | flock(STDOUT_FILENO, LOCK_UN))               \
    X(fsync, fsync(quiet[0]))                                                             \
    X(poll_at_once, poll(NULL, 0, 0))                                                     \
    X(yield, sched_yield())

#define DEFINE_CALL(name, call)   \
    static long call_##name(void) \
    {                             \
        return (long)(call);      \
    }
SLEEPING_CALLS(DEFINE_CALL)
QUICK_CALLS(DEFINE_CALL)

struct victim {
    const char *name;
    long (*call)(void);
    bool cancels_itself;
    pid_t tid;
};

static void clean_up(void *name)
{
    note("%s: cleanup unlocks with %d", (const char *)name, pthread_mutex_unlock(&mutex));
    leave_proof();
}

static void *make_call(void *argument)
{
    struct victim *victim = argument;
    pthread_mutex_lock(&mutex);
    pthread_cleanup_push(clean_up, (void *)victim->name);
    if (victim->cancels_itself)
        pthread_cancel(pthread_self());
    announce_tid(&victim->tid);
    note("%s returned %ld", victim->name, victim->call());
    pthread_testcancel();
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancel_in(struct victim victim)
{
    pthread_t thread = start_thread(make_call, &victim);
    if (!victim.cancels_itself) {
        await_asleep(&victim.tid);
        unseen_sleep_us(500); /* long enough to be a pin */
        pthread_cancel(thread);
    }
    note("%s: cancelled %d", victim.name, join_thread(thread) == PTHREAD_CANCELED);
}

static void set_up(void)
{
    sem_init(&empty, 0, 0);
    sem_init(&plenty, 0, 100);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, quiet) == 0 &&
          socketpair(AF_UNIX, SOCK_STREAM, 0, full) == 0);
    while (send(full[0], &byte, 1, MSG_DONTWAIT) == 1) {
    }
    listener = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    CHECK(bind(listener, (struct sockaddr *)&address, sizeof address.sun_family) == 0 &&
          listen(listener, 1) == 0);
    epoll = epoll_create1(0);
    stream = fdopen(quiet[0], "r");
    mkfifo("fifo", 0600);
    main_thread = pthread_self();
    far_off = deadline_in_ms(CLOCK_REALTIME, 3600000);
}

static void cancels_sleeping_calls(void)
{
    set_up();
    child = fork();
    while (child == 0)
        pause();
#define CANCEL_ASLEEP(call, code) cancel_in((struct victim){#call, call_##call, false, 0});
    SLEEPING_CALLS(CANCEL_ASLEEP)
    kill(child, SIGKILL);
    await_child(child);
}

static void calls_with_a_cancellation_pending(void)
{
    set_up();
#define CANCEL_FIRST(call, code) cancel_in((struct victim){#call, call_##call, true, 0});
    QUICK_CALLS(CANCEL_FIRST)
    SLEEPING_CALLS(CANCEL_FIRST)
}

static void *wait_for_plain(void *tid)
{
    announce_tid(tid);
    pthread_mutex_lock(&plain);
    say("got the lock despite the cancellation");
    pthread_mutex_unlock(&plain);
    pthread_testcancel();
    return NULL;
}

static void cancels_a_waiter(void)
{
    pid_t tid = 0;
    pthread_mutex_lock(&plain);
    pthread_t thread = start_thread(wait_for_plain, &tid);
    await_asleep(&tid);
    pthread_cancel(thread);
    pthread_mutex_unlock(&plain);
    note("cancelled %d", join_thread(thread) == PTHREAD_CANCELED);
}

HOSTS(HOST(cancels_sleeping_calls), HOST(calls_with_a_cancellation_pending), HOST(cancels_a_waiter))
