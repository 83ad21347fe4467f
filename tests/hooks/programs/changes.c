/* changes NAME LIBRARY: something changes behind the shim's back, or in the middle of a call. */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <poll.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "support/handshake.h"

enum { SLOW_US = 20000, SIGNAL_STACK = 1 << 16, LOADS = 200, LATECOMERS = 80, ROUNDS = 10 };

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t other = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pid_t tid;
static int step;

/* ---- Holds that end with no call that the shim sees ---- */

/* As a library that was loaded with RTLD_DEEPBIND finds it. */
#define IN_LIBC(name) ((__typeof__(&name))dlsym(dlopen("libc.so.6", RTLD_NOW), #name))

static void initialise_again(void)
{
    pthread_mutex_lock(&guard);
    pthread_mutex_init(&guard, NULL);
}

static void overwrite(void)
{
    pthread_mutex_lock(&guard);
    guard = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static void unmap(void)
{
    void *mutex = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    pthread_mutex_lock(mutex);
    munmap(mutex, 4096);
}

static void unlock_in_libc(void)
{
    pthread_mutex_lock(&guard);
    IN_LIBC(pthread_mutex_unlock)(&guard);
}

static void end_write_in_libc(void)
{
    pthread_rwlock_wrlock(&table_lock);
    IN_LIBC(pthread_rwlock_unlock)(&table_lock);
}

static void end_read_in_libc(void)
{
    pthread_rwlock_rdlock(&table_lock);
    IN_LIBC(pthread_rwlock_unlock)(&table_lock);
}

static void (*const LOSSES[])(void) = {initialise_again,  overwrite,        unmap, unlock_in_libc,
                                       end_write_in_libc, end_read_in_libc, NULL};

static void *lose_and_end(void *loss)
{
    (*(void (*const *)(void))loss)();
    return NULL;
}

static NOINLINE void lost_holds(void)
{
    for (void (*const *loss)(void) = LOSSES; *loss; loss++) {
        (*loss)();
        usleep(SLOW_US);
        join_thread(start_thread(lose_and_end, (void *)loss));
    }
    usleep(SLOW_US);
}

static NOINLINE void taken_again(void)
{
    overwrite();
    pthread_mutex_lock(&guard); /* takes it again */
    usleep(SLOW_US);
    pthread_mutex_unlock(&guard);
}

static void *die_holding(void *mutex)
{
    pthread_mutex_lock(mutex);
    return NULL;
}

/* Each says in its own way who holds it. */
static NOINLINE void true_holds(void)
{
    static pthread_spinlock_t spin_lock;
    pthread_spin_init(&spin_lock, 0);
    pthread_spin_lock(&spin_lock);
    usleep(SLOW_US);
    pthread_spin_unlock(&spin_lock);

    pthread_rwlock_wrlock(&table_lock);
    usleep(SLOW_US);
    pthread_rwlock_unlock(&table_lock);
    pthread_rwlock_rdlock(&table_lock);
    usleep(SLOW_US);
    pthread_rwlock_unlock(&table_lock);

    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&other, &robust);
    join_thread(start_thread(die_holding, &other));
    CHECK(pthread_mutex_lock(&other) == EOWNERDEAD);
    usleep(SLOW_US);
    pthread_mutex_unlock(&other);
}

static void *wait_with_no_cleanup(UNUSED void *unused)
{
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&guard);
    announce_tid(&tid);
    while (!step)
        pthread_cond_wait(&never, &guard);
    return NULL;
}

static NOINLINE void cancelled_wait(void)
{
    pthread_t thread = start_thread(wait_with_no_cleanup, NULL);
    await_asleep(&tid);
    pthread_cancel(thread);
    join_thread(thread);
    struct timespec deadline = deadline_in_ms(CLOCK_REALTIME, SLOW_US / 1000);
    CHECK(pthread_mutex_timedlock(&guard, &deadline) == ETIMEDOUT);
}

static void *read_meanwhile(UNUSED void *unused)
{
    pthread_rwlock_rdlock(&table_lock);
    step_advance(&step);
    step_await(&step, 2);
    pthread_rwlock_unlock(&table_lock);
    return NULL;
}

static NOINLINE void inherited_read(void)
{
    pthread_rwlock_rdlock(&table_lock);
    if (fork() == 0) {
        pthread_t thread = start_thread(read_meanwhile, NULL);
        step_await(&step, 1);
        pthread_rwlock_unlock(&table_lock);
        step_advance(&step);
        join_thread(thread);
        return;
    }
    pthread_rwlock_unlock(&table_lock);
    CHECK(wait(NULL) > 0);
}

/* ---- Locks that are free to take ---- */

static void *read_often(UNUSED void *unused)
{
    int fd = open("shared", O_RDWR | O_CREAT, 0600);
    for (int i = 0; i < 5000; i++) {
        struct timespec deadline = deadline_in_ms(CLOCK_REALTIME, 60000);
        CHECK(pthread_rwlock_timedrdlock(&table_lock, &deadline) == 0);
        CHECK(fcntl(fd, F_OFD_SETLKW, &(struct flock){.l_type = F_RDLCK}) == 0);
        burn_cpu_us(5);
        CHECK(fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK}) == 0);
        pthread_rwlock_unlock(&table_lock);
    }
    return NULL;
}

static NOINLINE void only_readers(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        threads[i] = start_thread(read_often, NULL);
    for (int i = 0; i < 4; i++)
        join_thread(threads[i]);
}

/* ---- Libraries ---- */

static const char *library_path;

static NOINLINE void reloads(void)
{
    for (int i = 0; i < LOADS; i++) {
        void *library = dlopen(library_path, RTLD_NOW);
        CHECK(library);
        ((void (*)(void))dlsym(library, "take_pair"))();
        dlclose(library);
    }
}

/* ---- Descriptors ---- */

static void *come_late(UNUSED void *unused)
{
    pthread_mutex_lock(&other);
    pthread_mutex_unlock(&other);
    step_advance(&step);
    step_await(&step, LATECOMERS + 1);
    for (int i = 0; i < ROUNDS; i++) {
        pthread_mutex_lock(&guard);
        pthread_mutex_unlock(&guard);
    }
    return NULL;
}

/* More threads start than the log's reserve takes, while it cannot be opened to grow. */
static NOINLINE void out_of_descriptors(void)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){16, 16}) == 0);
    while (dup(STDIN_FILENO) >= 0) {
    }
    pthread_t threads[LATECOMERS];
    for (int i = 0; i < LATECOMERS; i++)
        threads[i] = start_thread(come_late, NULL);
    step_await(&step, LATECOMERS);
    closefrom(STDERR_FILENO + 1);
    unseen_sleep_us(250000); /* past the shim's pause between tries */
    step_advance(&step);
    for (int i = 0; i < LATECOMERS; i++)
        join_thread(threads[i]);
}

static struct sockaddr_in listening_at;

/* Prints its address. */
static int listen_on_loopback(void)
{
    listening_at = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    socklen_t size = sizeof listening_at;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    CHECK(bind(listener, &listening_at, size) == 0 && listen(listener, 0) == 0 &&
          getsockname(listener, &listening_at, &size) == 0);
    printf("127.0.0.1:%d", ntohs(listening_at.sin_port));
    return listener;
}

static int start_connecting(int flags)
{
    int fd = socket(AF_INET, SOCK_STREAM | flags, 0);
    CHECK(connect(fd, &listening_at, sizeof listening_at) == 0 || errno == EINPROGRESS);
    return fd;
}

static void *receive_under_lock(void *fd)
{
    char byte;
    pthread_mutex_lock(&guard);
    announce_tid(&tid);
    CHECK(recv(*(int *)fd, &byte, 1, 0) == 1);
    pthread_mutex_unlock(&guard);
    return NULL;
}

static void close_during_call(bool reuses_number)
{
    int listener = listen_on_loopback(), client = start_connecting(0);
    int server = accept(listener, NULL, NULL);
    pthread_t thread = start_thread(receive_under_lock, &client);
    await_asleep(&tid);
    unseen_sleep_us(SLOW_US);
    close(client);
    CHECK(!reuses_number || open("/dev/null", O_RDONLY) == client);
    CHECK(send(server, "", 1, 0) == 1);
    join_thread(thread);
}

static NOINLINE void closed(void)
{
    close_during_call(false);
}

static NOINLINE void reused(void)
{
    close_during_call(true);
}

/* The first poll finds it with no peer yet, since the listener's queue is full. */
static NOINLINE void slow_to_connect(void)
{
    int listener = listen_on_loopback();
    start_connecting(0);
    struct pollfd late = {start_connecting(SOCK_NONBLOCK), POLLOUT, 0};
    poll(&late, 1, 1);
    CHECK(accept(listener, NULL, NULL) >= 0);
    CHECK(syscall(SYS_ppoll, &late, 1, NULL, NULL, 0) == 1);
    late.events = POLLIN;
    pthread_mutex_lock(&guard);
    poll(&late, 1, SLOW_US / 1000);
    pthread_mutex_unlock(&guard);
}

/* ---- Signals ---- */

static void write_in_handler(UNUSED int signal)
{
    CHECK(write(STDOUT_FILENO, "", 0) == 0);
    step_advance(&step);
}

static NOINLINE void *wait_with_signal_stack(void *stack)
{
    CHECK(sigaltstack(&(stack_t){stack, 0, SIGNAL_STACK}, NULL) == 0);
    announce_tid(&tid);
    pthread_mutex_lock(&guard);
    pthread_mutex_unlock(&guard);
    return NULL;
}

/* The handler's stack lies above the thread's own. */
static NOINLINE void signalled_waiter(void)
{
    char stack[SIGNAL_STACK];
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = write_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    pthread_mutex_lock(&guard);
    pthread_t thread = start_thread(wait_with_signal_stack, stack);
    await_asleep(&tid);
    pthread_kill(thread, SIGUSR1);
    step_await(&step, 1);
    await_asleep(&tid);
    unseen_sleep_us(SLOW_US);
    pthread_mutex_unlock(&guard);
    join_thread(thread);
}

static void jump_in_place(UNUSED int signal)
{
    jmp_buf here;
    if (!setjmp(here))
        longjmp(here, 1);
}

static void *sleep_under_lock(UNUSED void *unused)
{
    pthread_mutex_lock(&guard);
    announce_tid(&tid);
    pause();
    pthread_mutex_unlock(&guard);
    return NULL;
}

static NOINLINE void jumping_handler(void)
{
    signal(SIGUSR1, jump_in_place);
    pthread_t thread = start_thread(sleep_under_lock, NULL);
    await_asleep(&tid);
    unseen_sleep_us(SLOW_US);
    pthread_kill(thread, SIGUSR1);
    join_thread(thread);
}

/* ---- Wakers ---- */

static sem_t semaphore;

static void stall_in_handler(UNUSED int signal)
{
    step_advance(&step);
    step_await(&step, 2);
}

static NOINLINE void *take_semaphore(UNUSED void *unused)
{
    announce_tid(&tid);
    CHECK(sem_wait(&semaphore) == 0);
    return NULL;
}

static NOINLINE void post_and_take_back(void)
{
    sem_post(&semaphore);
    CHECK(sem_trywait(&semaphore) == 0);
}

static NOINLINE void post_for_good(void)
{
    sem_post(&semaphore);
}

/* As Python's locks do. The handler keeps the sleeper from winning the first post. */
static NOINLINE void barging(void)
{
    sem_init(&semaphore, 0, 0);
    signal(SIGUSR1, stall_in_handler);
    pthread_t thread = start_thread(take_semaphore, NULL);
    await_asleep(&tid);
    pthread_kill(thread, SIGUSR1);
    step_await(&step, 1);
    post_and_take_back();
    step_advance(&step);
    unseen_sleep_us(SLOW_US);
    post_for_good();
    join_thread(thread);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    library_path = argv[2];
#define SCENE(name)                  \
    if (strcmp(argv[1], #name) == 0) \
    name()
    SCENE(lost_holds);
    SCENE(taken_again);
    SCENE(true_holds);
    SCENE(cancelled_wait);
    SCENE(inherited_read);
    SCENE(only_readers);
    SCENE(reloads);
    SCENE(out_of_descriptors);
    SCENE(closed);
    SCENE(reused);
    SCENE(slow_to_connect);
    SCENE(signalled_waiter);
    SCENE(jumping_handler);
    SCENE(barging);
    return 0;
}
