/* blocks FAMILY [locked]: makes each blocking call of the family once, from `make_calls`, under
 * `guard` if asked. Prints a JSON list of the calls, with the times measured and the true peer. */
#include <arpa/inet.h>
#include <linux/futex.h>
#include <netdb.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <threads.h>

#include "support/handshake.h"

enum { SLOW_MS = 10, SLOW_US = SLOW_MS * 1000 };

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static bool locked;
static char results[16384], *next_result = results, peer[4200], bytes[1 << 16];

/* One call. If it has a `release`, a helper runs that once the caller has slept for a while. */
static struct {
    void (*release)(void);
    pthread_t helper;
    pid_t tid;
    uint64_t start_ns, least_ns;
} trial;

static NOINLINE void *helper(UNUSED void *unused)
{
    await_asleep(&trial.tid);
    uint64_t asleep_ns = now_ns();
    unseen_sleep_us(SLOW_US);
    trial.least_ns = now_ns() - asleep_ns;
    trial.release();
    return NULL;
}

static void begin(void (*release)(void), uint64_t least_ns)
{
    trial = (__typeof__(trial)){.release = release, .least_ns = least_ns};
    if (release)
        trial.helper = start_thread(helper, NULL);
    if (locked)
        pthread_mutex_lock(&guard);
    announce_tid(&trial.tid);
    trial.start_ns = now_ns();
}

static void end(const char *call)
{
    uint64_t most_ns = now_ns() - trial.start_ns;
    if (locked)
        pthread_mutex_unlock(&guard);
    while (trial.release && pthread_tryjoin_np(trial.helper, NULL) != 0)
        unseen_sleep_us(100);
    next_result += sprintf(
        next_result, "%c{\"call\": \"%s\", \"least_ns\": %lu, \"most_ns\": %lu, \"peer\": \"%s\"}",
        next_result == results ? '[' : ',', call, trial.least_ns, most_ns, peer);
}

#define RELEASED(release, call, ...) (begin(release, 0), CHECK(call(__VA_ARGS__) >= 0), end(#call))
#define RELEASED_ZERO(release, call, ...) (begin(release, 0), CHECK(!call(__VA_ARGS__)), end(#call))
#define TIMED(call, ...) (begin(NULL, SLOW_US * 1000L), CHECK(call(__VA_ARGS__) >= 0), end(#call))
/* `result` can be checked afterwards. */
#define QUICK(result, call, ...) (begin(NULL, 0), (result) = call(__VA_ARGS__), end(#call))
#define FAMILY(name) static NOINLINE void make_calls_##name(void)

static const struct timespec slow = {.tv_nsec = SLOW_US * 1000L};

static void send_signal(void)
{
    CHECK(tgkill(getpid(), trial.tid, SIGUSR1) == 0);
}

static void on_signal(UNUSED int number)
{
}

FAMILY(sleep)
{
    TIMED(usleep, SLOW_US);
    TIMED(nanosleep, &slow, NULL);
    TIMED(clock_nanosleep, CLOCK_MONOTONIC, 0, &slow, NULL);
    TIMED(thrd_sleep, &slow, NULL);
    sigset_t set;
    int number;
    signal(SIGUSR1, on_signal);
    sigemptyset(&set);
    begin(send_signal, 0), sleep(50), end("sleep");
    begin(send_signal, 0), pause(), end("pause");
    begin(send_signal, 0), sigsuspend(&set), end("sigsuspend");
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    RELEASED(send_signal, sigwait, &set, &number);
    RELEASED(send_signal, sigwaitinfo, &set, NULL);
    RELEASED(send_signal, sigtimedwait, &set, NULL, &(struct timespec){.tv_sec = 50});
}

FAMILY(poll)
{
    int epoll = epoll_create1(0);
    struct epoll_event event;
    TIMED(poll, NULL, 0, SLOW_MS);
    TIMED(ppoll, NULL, 0, &slow, NULL);
    TIMED(select, 0, NULL, NULL, NULL, &(struct timeval){.tv_usec = SLOW_US});
    TIMED(pselect, 0, NULL, NULL, NULL, &slow, NULL);
    TIMED(epoll_wait, epoll, &event, 1, SLOW_MS);
    TIMED(epoll_pwait, epoll, &event, 1, SLOW_MS, NULL);
    TIMED(epoll_pwait2, epoll, &event, 1, &slow, NULL);
}

static struct sockaddr_in address;
static int listener, near_end, far_end;

static void listen_on_loopback(void)
{
    address =
        (struct sockaddr_in){.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    listener = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(listener, &address, sizeof address) == 0 && listen(listener, 8) == 0);
    CHECK(getsockname(listener, &address, &(socklen_t){sizeof address}) == 0);
}

static void dial(void)
{
    near_end = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(syscall(SYS_connect, near_end, &address, sizeof address) == 0);
}

static void open_connection(void)
{
    listen_on_loopback();
    dial();
    far_end = (int)syscall(SYS_accept, listener, NULL, NULL);
    sprintf(peer, "127.0.0.1:%d", ntohs(address.sin_port));
}

static void feed(void)
{
    CHECK(syscall(SYS_write, far_end, "x\n", 2) == 2);
}

static struct iovec piece = {bytes, 2};
static struct mmsghdr message = {.msg_hdr = {.msg_iov = &piece, .msg_iovlen = 1}};

FAMILY(receive)
{
    open_connection();
    RELEASED(feed, recv, near_end, bytes, 2, 0);
    RELEASED(feed, recvfrom, near_end, bytes, 2, 0, NULL, NULL);
    RELEASED(feed, recvmsg, near_end, &message.msg_hdr, 0);
    RELEASED(feed, recvmmsg, near_end, &message, 1, 0, NULL);
    RELEASED(feed, read, near_end, bytes, 2);
    RELEASED(feed, readv, near_end, &piece, 1);
    FILE *stream = fdopen(near_end, "r");
    char *line = NULL;
    size_t size = 0;
    begin(feed, 0), CHECK(fread(bytes, 1, 2, stream) == 2), end("fread");
    begin(feed, 0), CHECK(fgets(bytes, 8, stream)), end("fgets");
    /* By pointer, since glibc's header turns getline into getdelim. */
    ssize_t (*volatile get_line)(char **, size_t *, FILE *) = getline;
    begin(feed, 0), CHECK(get_line(&line, &size, stream) == 2), end("getline");
    RELEASED(feed, getdelim, &line, &size, '\n', stream);
    free(line);
}

static void drain(void)
{
    static char sink[1 << 16];
    while (syscall(SYS_recvfrom, far_end, sink, sizeof sink, MSG_DONTWAIT, NULL, NULL) > 0) {
    }
}

static int filled(void)
{
    while (syscall(SYS_sendto, near_end, bytes, 4096, MSG_DONTWAIT, NULL, 0) > 0) {
    }
    return near_end;
}

FAMILY(send)
{
    int pair[2], file = open("data", O_RDWR | O_CREAT, 0600);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 && ftruncate(file, 2) == 0);
    near_end = pair[0], far_end = pair[1];
    filled(), RELEASED(drain, send, near_end, bytes, 2, 0);
    filled(), RELEASED(drain, sendto, near_end, bytes, 2, 0, NULL, 0);
    filled(), RELEASED(drain, sendmsg, near_end, &message.msg_hdr, 0);
    filled(), RELEASED(drain, sendmmsg, near_end, &message, 1, 0);
    filled(), RELEASED(drain, sendfile, near_end, file, NULL, 2);
    filled(), RELEASED(drain, write, near_end, bytes, 2);
    filled(), RELEASED(drain, writev, near_end, &piece, 1);
    FILE *stream = fdopen(near_end, "w");
    filled(), begin(drain, 0), CHECK(fwrite(bytes, 1, 8192, stream) == 8192), end("fwrite");
    filled(), putc('x', stream), RELEASED(drain, fflush, stream);
    filled(), putc('x', stream), RELEASED(drain, fclose, stream);
}

FAMILY(connect)
{
    listen_on_loopback();
    RELEASED(dial, accept, listener, NULL, NULL);
    RELEASED(dial, accept4, listener, NULL, NULL, 0);
    struct addrinfo *found;
    int result, client = socket(AF_INET, SOCK_STREAM, 0);
    QUICK(result, getaddrinfo, "127.0.0.1", NULL, &(struct addrinfo){.ai_family = AF_INET}, &found);
    CHECK(result == 0);
    freeaddrinfo(found);
    sprintf(peer, "127.0.0.1:%d", ntohs(address.sin_port));
    QUICK(result, connect, client, &address, sizeof address);
    CHECK(result == 0);
}

FAMILY(file)
{
    CHECK(getcwd(peer, 4096));
    const char *path = strcat(peer, "/data");
    int file, done[10], *next = done;
    FILE *stream;
    QUICK(file, creat, path, 0600);
    close(file);
    QUICK(file, openat, AT_FDCWD, path, O_RDWR);
    close(file);
    QUICK(file, open, path, O_RDWR);
    QUICK(*next++, write, file, bytes, 2);
    QUICK(*next++, pwrite, file, bytes, 2, 0);
    QUICK(*next++, pwritev, file, &piece, 1, 0);
    QUICK(*next++, pread, file, bytes, 2, 0);
    QUICK(*next++, preadv, file, &piece, 1, 0);
    QUICK(*next++, read, file, bytes, 2);
    QUICK(*next++, fsync, file);
    QUICK(*next++, fdatasync, file);
    QUICK(*next++, sync_file_range, file, 0, 2, SYNC_FILE_RANGE_WRITE);
    QUICK(stream, fopen, path, "w");
    putc('x', stream);
    QUICK(*next++, fclose, stream);
    while (next > done)
        CHECK(*--next >= 0);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static mtx_t c11_mutex;
static cnd_t c11_condition;
static sem_t semaphore;
static int word;

#define WAKER(name, statement)                 \
    static NOINLINE void waker_by_##name(void) \
    {                                          \
        statement;                             \
    }
WAKER(signal, pthread_cond_signal(&condition))
WAKER(broadcast, pthread_cond_broadcast(&condition))
WAKER(c11_signal, cnd_signal(&c11_condition))
WAKER(c11_broadcast, cnd_broadcast(&c11_condition))
WAKER(post, sem_post(&semaphore))
WAKER(futex, syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0))

FAMILY(wake)
{
    struct timespec real = deadline_in_ms(CLOCK_REALTIME, 50000);
    struct timespec steady = deadline_in_ms(CLOCK_MONOTONIC, 50000);
    pthread_mutex_lock(&mutex);
    RELEASED_ZERO(waker_by_signal, pthread_cond_wait, &condition, &mutex);
    RELEASED_ZERO(waker_by_broadcast, pthread_cond_timedwait, &condition, &mutex, &real);
    RELEASED_ZERO(waker_by_signal, pthread_cond_clockwait, &condition, &mutex, CLOCK_MONOTONIC,
                  &steady);
    pthread_mutex_unlock(&mutex);
    CHECK(mtx_init(&c11_mutex, mtx_plain) == 0 && cnd_init(&c11_condition) == 0);
    mtx_lock(&c11_mutex);
    RELEASED_ZERO(waker_by_c11_signal, cnd_wait, &c11_condition, &c11_mutex);
    RELEASED_ZERO(waker_by_c11_broadcast, cnd_timedwait, &c11_condition, &c11_mutex, &real);
    mtx_unlock(&c11_mutex);
    sem_init(&semaphore, 0, 0);
    RELEASED(waker_by_post, sem_wait, &semaphore);
    RELEASED(waker_by_post, sem_timedwait, &semaphore, &real);
    RELEASED(waker_by_post, sem_clockwait, &semaphore, CLOCK_MONOTONIC, &steady);
    begin(waker_by_futex, 0), syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, NULL), end("futex");
}

static int *finished;

static void meet(void)
{
    pthread_barrier_wait(&barrier);
}

static void finish_one(void)
{
    step_advance(finished);
}

static void *await_finish(void *goal)
{
    step_await(finished, (int)(intptr_t)goal);
    return NULL;
}

static int await_finish_c11(void *goal)
{
    return await_finish(goal) != NULL;
}

static void *next_goal(void)
{
    return (void *)(intptr_t)(*finished + 1);
}

static pid_t start_child(void)
{
    void *goal = next_goal();
    pid_t pid = fork();
    if (pid == 0)
        _exit(await_finish_c11(goal));
    return pid;
}

FAMILY(join)
{
    finished = mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct timespec real = deadline_in_ms(CLOCK_REALTIME, 50000);
    pthread_barrier_init(&barrier, NULL, 2);
    begin(meet, 0), pthread_barrier_wait(&barrier), end("pthread_barrier_wait");
    pthread_t thread = start_thread(await_finish, next_goal());
    RELEASED_ZERO(finish_one, pthread_join, thread, NULL);
    thread = start_thread(await_finish, next_goal());
    RELEASED_ZERO(finish_one, pthread_timedjoin_np, thread, NULL, &real);
    thrd_t c11_thread;
    CHECK(thrd_create(&c11_thread, await_finish_c11, next_goal()) == thrd_success);
    RELEASED_ZERO(finish_one, thrd_join, c11_thread, NULL);
    pid_t pid = start_child();
    RELEASED(finish_one, waitpid, pid, NULL, 0);
    start_child(), RELEASED(finish_one, wait, NULL);
    start_child(), RELEASED(finish_one, wait4, -1, NULL, 0, NULL);
    start_child(), RELEASED(finish_one, waitid, P_ALL, 0, &(siginfo_t){0}, WEXITED);
}

/* None of these can sleep. */
FAMILY(none)
{
    open_connection();
    struct epoll_event event;
    int result, epoll = epoll_create1(0), pipe_ends[2];
    CHECK(pipe2(pipe_ends, O_NONBLOCK) == 0);
    QUICK(result, recv, near_end, bytes, 2, MSG_DONTWAIT);
    QUICK(result, send, near_end, bytes, 2, MSG_DONTWAIT);
    CHECK(fcntl(near_end, F_SETFL, O_NONBLOCK) == 0);
    QUICK(result, recvmsg, near_end, &message.msg_hdr, 0);
    QUICK(result, write, near_end, bytes, 2);
    QUICK(result, read, pipe_ends[0], bytes, 2);
    QUICK(result, poll, NULL, 0, 0);
    QUICK(result, select, 0, NULL, NULL, NULL, &(struct timeval){0});
    QUICK(result, waitpid, -1, NULL, WNOHANG);
    QUICK(result, epoll_wait, epoll, &event, 1, 0);
    CHECK(result == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    locked = argc > 2;
#define RUN(name)                    \
    if (strcmp(argv[1], #name) == 0) \
    make_calls_##name()
    RUN(sleep);
    RUN(poll);
    RUN(receive);
    RUN(send);
    RUN(connect);
    RUN(file);
    RUN(wake);
    RUN(join);
    RUN(none);
    printf("%s]\n", results);
    return 0;
}
