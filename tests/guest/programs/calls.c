/* Hosts that make the hooked calls, well and badly, and print each result and errno. */
#include <linux/futex.h>
#include <netdb.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <threads.h>

#include "host.h"

static pthread_mutex_t outer_lock = PTHREAD_MUTEX_INITIALIZER;
static const struct timespec brief = {0, 300000};
static char bytes[16];
static struct iovec vector = {bytes, 4};
/* The kernel answers EFAULT; a hook that looked for itself would crash. */
static void *volatile wild = (void *)8;

static void use_descriptor(int fd)
{
    struct msghdr message = {.msg_iov = &vector, .msg_iovlen = 1};
    struct mmsghdr messages = {.msg_hdr = message};
    OBSERVE(write(fd, "0123456789abcdef0123456789abcdef", 32));
    OBSERVE(writev(fd, &vector, 1));
    OBSERVE(pwrite(fd, "data", 4, 100));
    OBSERVE(pwritev(fd, &vector, 1, 104));
    OBSERVE(pwritev2(fd, &vector, 1, 108, 0));
    OBSERVE(send(fd, "data", 4, 0));
    OBSERVE(sendto(fd, "data", 4, 0, NULL, 0));
    OBSERVE(sendmsg(fd, &message, 0));
    OBSERVE(sendmmsg(fd, &messages, 1, 0));
    OBSERVE(read(fd, bytes, 4));
    OBSERVE(readv(fd, &vector, 1));
    OBSERVE(pread(fd, bytes, 4, 0));
    OBSERVE(preadv(fd, &vector, 1, 0));
    OBSERVE(preadv2(fd, &vector, 1, 0, 0));
    OBSERVE(recv(fd, bytes, 4, 0));
    OBSERVE(recvfrom(fd, bytes, 4, 0, NULL, NULL));
    OBSERVE(recvmsg(fd, &message, 0));
    OBSERVE(recvmmsg(fd, &messages, 1, 0, NULL));
    OBSERVE(accept(fd, NULL, NULL));
    OBSERVE(accept4(fd, NULL, NULL, 0));
    OBSERVE(sendfile(fd, -1, NULL, 1));
    OBSERVE(fsync(fd));
    OBSERVE(fdatasync(fd));
    OBSERVE(lseek(fd, 0, SEEK_CUR));

    OBSERVE(connect(fd, wild, 16));
    OBSERVE(sendto(fd, "data", 4, 0, wild, 16));
    OBSERVE(sendmsg(fd, wild, 0));
    OBSERVE(recvmsg(fd, wild, 0));
    OBSERVE(writev(fd, wild, 1));
    OBSERVE(fcntl(fd, F_SETLKW, wild));
}

static void use_descriptors(void)
{
    int pair[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    OBSERVE(write(pair[1], "0123456789abcdef0123456789abcdef", 32));
    use_descriptor(pair[0]);
    use_descriptor(open("file", O_RDWR | O_CREAT | O_TRUNC, 0640));
    use_descriptor(-1);
    use_descriptor(1 << 30);
}

static int mode_of(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 ? (int)status.st_mode : -1;
}

static void use_files(void)
{
    unlink("made");
    OBSERVE(mode_of(openat(AT_FDCWD, "made", O_RDWR | O_CREAT, 0604)));
    OBSERVE(mode_of(open(".", O_RDWR | O_TMPFILE, 0640)));
    OBSERVE(creat("absent/file", 0600));
    OBSERVE(open(wild, O_RDONLY));
    OBSERVE(fopen(wild, "r"));
    OBSERVE(fopen("absent", "r"));

    FILE *file = fopen("made", "w+");
    char *line = NULL;
    size_t size = 0;
    OBSERVE(fwrite("one\ntwo\n", 1, 8, file));
    OBSERVE(fputs("three\n", file));
    OBSERVE(fflush(file));
    OBSERVE(fflush(NULL));
    rewind(file);
    OBSERVE(fgets(bytes, sizeof bytes, file) == bytes);
    OBSERVE(getline(&line, &size, file));
    OBSERVE(fread(bytes, 1, sizeof bytes, file));

    struct flock whole = {.l_type = F_WRLCK};
    int again = open("made", O_RDWR);
    OBSERVE(flock(fileno(file), LOCK_EX));
    OBSERVE(flock(again, LOCK_EX | LOCK_NB));
    OBSERVE(fcntl(fileno(file), F_OFD_SETLKW, &whole));
    OBSERVE(fcntl(again, F_SETLK, &whole));
    OBSERVE(fcntl(again, F_DUPFD_CLOEXEC, 100));
    OBSERVE(fclose(file));
    OBSERVE(lockf(again, F_LOCK, 0));
    OBSERVE(lockf(again, F_ULOCK, 0));

    file = fmemopen(bytes, sizeof bytes, "w");
    OBSERVE(fwrite("memory", 1, 6, file));
    OBSERVE(fflush(file));
    OBSERVE(fclose(file));
    free(line);
}

static void sleep_and_poll(void)
{
    int epoll = epoll_create1(0), word = 0;
    struct epoll_event event;
    struct timeval time = {0, 300};
    OBSERVE(sleep(0));
    OBSERVE(usleep(300));
    OBSERVE(thrd_sleep(&brief, NULL));
    OBSERVE(nanosleep(wild, NULL));
    OBSERVE(clock_nanosleep(-5, 0, &brief, NULL));
    OBSERVE(clock_nanosleep(CLOCK_MONOTONIC, 0, wild, NULL));
    OBSERVE(poll(NULL, 0, 1));
    OBSERVE(poll(wild, 1, 1));
    OBSERVE(ppoll(NULL, 0, &brief, NULL));
    OBSERVE(select(0, NULL, NULL, NULL, &time) + time.tv_usec);
    OBSERVE(select(1, wild, NULL, NULL, &time));
    OBSERVE(pselect(0, NULL, NULL, NULL, &brief, NULL));
    OBSERVE(epoll_wait(epoll, &event, 1, 1));
    OBSERVE(epoll_pwait(-1, &event, 1, 1, NULL));
    OBSERVE(epoll_pwait2(epoll, &event, 1, wild, NULL));
    OBSERVE(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, &brief));
    OBSERVE(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 1, NULL));
    OBSERVE(syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 0, wild));
    OBSERVE(syscall(SYS_futex, wild, FUTEX_WAIT_BITSET_PRIVATE, 0, NULL, NULL, 1));
    OBSERVE(syscall(SYS_futex, wild, FUTEX_WAKE_PRIVATE, 1));
    OBSERVE(syscall(SYS_mmap, 0, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 1));
    OBSERVE(syscall(-1));
    OBSERVE(wait(NULL));
    OBSERVE(waitpid(-1, wild, 0));
    OBSERVE(waitid(P_ALL, 0, NULL, WEXITED));

    struct addrinfo numeric = {.ai_flags = AI_NUMERICHOST}, *found;
    OBSERVE(getaddrinfo("127.0.0.1", NULL, &numeric, &found));
    OBSERVE(getaddrinfo(NULL, NULL, &numeric, &found));
}

static int return_negative(UNUSED void *unused)
{
    return -5;
}

static void use_locks(void)
{
    pthread_spinlock_t spin;
    OBSERVE(pthread_spin_init(&spin, 0));
    OBSERVE(pthread_spin_lock(&spin));
    OBSERVE(pthread_spin_trylock(&spin));
    OBSERVE(pthread_spin_unlock(&spin));

    pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
    OBSERVE(pthread_rwlock_rdlock(&rwlock));
    OBSERVE(pthread_rwlock_tryrdlock(&rwlock));
    OBSERVE(pthread_rwlock_trywrlock(&rwlock));
    OBSERVE(pthread_rwlock_unlock(&rwlock));
    OBSERVE(pthread_rwlock_unlock(&rwlock));

    pthread_barrier_t barrier;
    OBSERVE(pthread_barrier_init(&barrier, NULL, 1));
    OBSERVE(pthread_barrier_wait(&barrier));

    mtx_t mutex;
    cnd_t condition;
    thrd_t thread;
    int result;
    OBSERVE(mtx_init(&mutex, mtx_plain) | cnd_init(&condition));
    OBSERVE(mtx_lock(&mutex));
    OBSERVE(mtx_trylock(&mutex));
    OBSERVE(cnd_timedwait(&condition, &mutex, &brief));
    OBSERVE(cnd_broadcast(&condition));
    OBSERVE(mtx_unlock(&mutex));
    OBSERVE(thrd_create(&thread, return_negative, NULL));
    OBSERVE(thrd_join(thread, &result) + result);
}

static void makes_each_call(void)
{
    use_descriptors();
    use_files();
    sleep_and_poll();
    use_locks();
}

static void makes_each_call_under_a_lock(void)
{
    pthread_mutex_lock(&outer_lock);
    makes_each_call();
    pthread_mutex_unlock(&outer_lock);
}

/* Closing any descriptor of a file drops the process's record locks on it. */
static void keeps_a_record_lock(void)
{
    int fd = open("locked", O_RDWR | O_CREAT, 0600), probe = open("locked", O_RDWR);
    struct flock whole = {.l_type = F_WRLCK};
    OBSERVE(fcntl(fd, F_SETLKW, &whole));
    OBSERVE(write(fd, "data", 4) + fsync(fd));
    OBSERVE(fcntl(probe, F_OFD_GETLK, &whole) + whole.l_type);
}

HOSTS(HOST(makes_each_call), HOST(makes_each_call_under_a_lock), HOST(keeps_a_record_lock))
