/* Hosts whose signal handlers make hooked calls, or jump out of them. */
#include <poll.h>
#include <semaphore.h>
#include <setjmp.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "host.h"

static pthread_mutex_t busy_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t ticks;
static int wake_pipe[2];
static volatile sig_atomic_t handled, errno_changed;
static sigjmp_buf escape;

static void handle(int number, void (*handler)(int), int flags)
{
    CHECK(sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL) ==
          0);
}

static void tick_every_us(long us)
{
    setitimer(ITIMER_REAL, &(struct itimerval){{0, us}, {0, us}}, NULL);
}

static void make_safe_calls(UNUSED int number)
{
    int saved = errno;
    char byte = 0;
    CHECK(write(wake_pipe[1], &byte, 1) == 1 && read(wake_pipe[0], &byte, 1) == 1);
    sem_post(&ticks);
    errno_changed |= errno != saved;
    handled++;
}

/* The signals land anywhere, inside the shim too. */
static void calls_hooks_in_handlers(void)
{
    CHECK(pipe(wake_pipe) == 0);
    sem_init(&ticks, 0, 0);
    handle(SIGALRM, make_safe_calls, SA_RESTART);
    tick_every_us(200);
    while (handled < 1000) {
        pthread_mutex_t fresh;
        pthread_mutex_init(&fresh, NULL);
        pthread_mutex_lock(&busy_lock);
        pthread_mutex_lock(&fresh);
        poll(NULL, 0, 0);
        pthread_mutex_unlock(&fresh);
        pthread_mutex_unlock(&busy_lock);
        pthread_mutex_destroy(&fresh);
    }
    tick_every_us(0);
    int posts;
    sem_getvalue(&ticks, &posts);
    note("every post counted: %d, errno changed: %d", posts == handled, errno_changed);
}

static void prove_in_handler(UNUSED int number)
{
    leave_proof();
}

struct target {
    pthread_t thread;
    pid_t tid;
};

static void *signal_when_asleep(void *argument)
{
    struct target *target = argument;
    await_asleep(&target->tid);
    pthread_kill(target->thread, SIGUSR1);
    return NULL;
}

static pthread_t interrupt_next_call(void)
{
    static struct target target;
    target = (struct target){.thread = pthread_self()};
    pthread_t thread = start_thread(signal_when_asleep, &target);
    announce_tid(&target.tid);
    return thread;
}

#define INTERRUPTED(call)                         \
    do {                                          \
        pthread_t sender = interrupt_next_call(); \
        if (sigsetjmp(escape, 1) == 0)            \
            OBSERVE(call);                        \
        else                                      \
            note("jumped out of %s", #call);      \
        join_thread(sender);                      \
        leave_proof();                            \
    } while (0)

static void interrupt_each_call(void)
{
    char byte;
    CHECK(pipe(wake_pipe) == 0);
    sem_init(&ticks, 0, 0);
    INTERRUPTED(read(wake_pipe[0], &byte, 1));
    INTERRUPTED(nanosleep(&(struct timespec){3600, 0}, NULL));
    INTERRUPTED(poll(NULL, 0, -1));
    INTERRUPTED(sem_wait(&ticks));
    INTERRUPTED(pause());
}

static void sleep_in_handler(UNUSED int number)
{
    OBSERVE(poll(NULL, 0, 1));
}

static void blocks_in_a_handler_inside_a_block(void)
{
    handle(SIGUSR1, sleep_in_handler, 0);
    interrupt_each_call();
}

static void jump_out(UNUSED int number)
{
    siglongjmp(escape, 1);
}

static void jumps_out_of_calls(void)
{
    handle(SIGUSR1, jump_out, 0);
    interrupt_each_call();
}

/* Legal, since poll and write are safe in handlers; the jump can leave the shim half way. */
static void jumps_out_at_any_moment(void)
{
    static int sink;
    sink = open("/dev/null", O_WRONLY);
    handle(SIGALRM, jump_out, 0);
    if (sigsetjmp(escape, 1) == 0)
        tick_every_us(200);
    for (handled++; handled < 1000;) {
        CHECK(write(sink, "", 1) == 1);
        poll(NULL, 0, 0);
    }
    signal(SIGALRM, SIG_IGN);
    tick_every_us(0);
}

static int jumpers_sink;

static void jump_in_place(UNUSED int number)
{
    jmp_buf here;
    if (!_setjmp(here))
        _longjmp(here, 1);
    CHECK(write(jumpers_sink, "", 1) == 1);
    handled++;
}

/* The handler comes back to whatever it interrupted, the shim included. */
static void jumps_within_a_handler(void)
{
    jumpers_sink = open("/dev/null", O_WRONLY);
    handle(SIGALRM, jump_in_place, 0);
    tick_every_us(100);
    while (handled < 5000)
        CHECK(write(jumpers_sink, "", 1) == 1);
    signal(SIGALRM, SIG_IGN);
    tick_every_us(0);
}

static void handles_signals_on_their_own_stack(void)
{
    size_t size = sysconf(_SC_SIGSTKSZ), guard = getpagesize();
    char *memory =
        mmap(NULL, guard + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(memory, guard, PROT_NONE) == 0);
    CHECK(sigaltstack(&(stack_t){.ss_sp = memory + guard, .ss_size = size}, NULL) == 0);
    handle(SIGUSR1, prove_in_handler, SA_ONSTACK);
    raise(SIGUSR1);
}

static void report_crash(int number)
{
    leave_proof();
    signal(number, SIG_DFL);
}

static void crashes_through_its_own_handler(void)
{
    handle(SIGSEGV, report_crash, 0);
    void (*volatile nowhere)(void) = NULL;
    nowhere();
}

/* As a crash reporter does, or a server that replaces its workers. */
static void fork_a_helper(UNUSED int number)
{
    int saved = errno, status;
    pid_t child = _Fork();
    if (child == 0)
        _exit(poll(NULL, 0, 1));
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    if (++handled < 100)
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 200}}, NULL);
    errno = saved;
}

static void forks_in_a_handler(void)
{
    int sink = open("/dev/null", O_WRONLY);
    handle(SIGALRM, fork_a_helper, 0);
    raise(SIGALRM);
    while (handled < 100) {
        pthread_mutex_lock(&busy_lock);
        CHECK(write(sink, "", 1) == 1);
        pthread_mutex_unlock(&busy_lock);
    }
}

static volatile sig_atomic_t is_child;
static pthread_mutex_t parents_lock = PTHREAD_MUTEX_INITIALIZER;

/* The child goes back to whatever the signal stopped, as a checkpoint does. */
static void fork_and_return(UNUSED int number)
{
    int saved = errno, status;
    pid_t child = handled % 2 ? fork() : _Fork();
    is_child = child == 0;
    if (child) {
        CHECK(waitpid(child, &status, 0) == child && status == 0);
        if (++handled < 200)
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 200}}, NULL);
    }
    errno = saved;
}

static void *lock_once(void *lock)
{
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    return NULL;
}

static void returns_from_a_handler_in_a_child(void)
{
    int sink = open("/dev/null", O_WRONLY);
    handle(SIGALRM, fork_and_return, 0);
    raise(SIGALRM);
    for (long round = 0; handled < 200 && !is_child; round++) {
        for (int i = 0; i < 8; i++)
            lock_once(&busy_lock);
        sem_post(&ticks);
        sem_wait(&ticks);
        if (round % 4 == 0)
            CHECK(write(sink, "", 1) == 1);
    }
    if (is_child) {
        join_thread(start_thread(lock_once, &busy_lock));
        pid_t grandchild = fork();
        int status = 0;
        lock_once(&busy_lock);
        _exit(grandchild && (waitpid(grandchild, &status, 0) < 0 || status));
    }
    for (int i = 0; i < 1000; i++)
        lock_once(&parents_lock);
}

/* The worker cannot reach the log by its path, so it records in the reserve. */
static void returns_from_a_handler_in_a_confined_child(void)
{
    const char *run = getenv("LOCKPROF_RUN");
    char moved[4096];
    snprintf(moved, sizeof moved, "%s.moved", run ? run : "");
    CHECK(!run || rename(run, moved) == 0);
    in_child(returns_from_a_handler_in_a_child);
    CHECK(!run || rename(moved, run) == 0);
}

static void keeps_signals_pending(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    raise(SIGXFSZ);
    raise(SIGPIPE);
    prove_in_thread();
    in_child(leave_proof);
}

HOSTS(HOST(calls_hooks_in_handlers), HOST(blocks_in_a_handler_inside_a_block),
      HOST(jumps_out_of_calls), HOST(jumps_out_at_any_moment), HOST(jumps_within_a_handler),
      HOST(handles_signals_on_their_own_stack), HOST(crashes_through_its_own_handler),
      HOST(forks_in_a_handler), HOST(returns_from_a_handler_in_a_child),
      HOST(returns_from_a_handler_in_a_confined_child), HOST(keeps_signals_pending))
