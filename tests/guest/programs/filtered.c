/* Hosts under a seccomp filter that kills them for any system call but their own. */
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

#include "host.h"

#define ALLOW(name)                                        \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define LOAD_NUMBER BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))
#define KILL BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)
#define BASICS                                                              \
    LOAD_NUMBER, ALLOW(read), ALLOW(write), ALLOW(futex), ALLOW(nanosleep), \
        ALLOW(clock_nanosleep), ALLOW(clock_gettime), ALLOW(exit_group)

static struct sock_filter basics[] = {BASICS, KILL};
static struct sock_filter with_threads_and_forks[] = {
    BASICS,       ALLOW(clone), ALLOW(clone3),          ALLOW(mmap),           ALLOW(mprotect),
    ALLOW(rseq),  ALLOW(exit),  ALLOW(set_robust_list), ALLOW(rt_sigprocmask), ALLOW(madvise),
    ALLOW(wait4), KILL};
/* Like a container's: it kills only for another architecture and for a few calls. */
static struct sock_filter lenient[] = {
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0),
    KILL,
    LOAD_NUMBER,
    BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, 1 << 30, 1, 0),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_reboot, 0, 1),
    KILL,
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};

#define PROGRAM(filter) (&(struct sock_fprog){COUNT_OF(filter), filter})

static void install_by_prctl(struct sock_fprog *program)
{
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program) == 0);
}

static pthread_mutex_t work_lock = PTHREAD_MUTEX_INITIALIZER;

/* Enough events, from enough places, that a recorder needs more room and meets new code. */
static NOINLINE void work(int depth, const int pipe_ends[2])
{
    pthread_mutex_lock(&work_lock);
    char byte = 0;
    CHECK(write(pipe_ends[1], &byte, 1) == 1 && read(pipe_ends[0], &byte, 1) == 1);
    usleep(100);
    pthread_mutex_unlock(&work_lock);
    if (depth > 0)
        work(depth - 1, pipe_ends);
}

static void *work_when_told(void *step)
{
    int pipe_ends[2];
    CHECK(pipe(pipe_ends) == 0);
    step_advance(step);
    step_await(step, 2);
    work(300, pipe_ends);
    leave_proof();
    step_advance(step);
    step_await(step, 4);
    return NULL;
}

static void filters_by_prctl(void)
{
    int pipe_ends[2];
    CHECK(pipe(pipe_ends) == 0);
    install_by_prctl(PROGRAM(basics));
    work(300, pipe_ends);
    leave_proof();
    exit(0);
}

static void filters_every_thread(void)
{
    static int step;
    start_thread(work_when_told, &step);
    step_await(&step, 1);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                    PROGRAM(basics)) == 0);
    step_advance(&step);
    step_await(&step, 3);
    leave_proof();
    exit(0);
}

static void filters_then_starts_threads_and_forks(void)
{
    prove_in_thread();
    install_by_prctl(PROGRAM(with_threads_and_forks));
    prove_in_thread();
    in_child(leave_proof);
    exit(0);
}

static void nothing(void)
{
}

/* As every program in a Docker container does. */
static void inherits_a_filter(void)
{
    install_by_prctl(PROGRAM(lenient));
    execl(host_arguments[0], host_arguments[0], "nothing", NULL);
}

static void exit_at_once(void)
{
    exit(0);
}

/* As a sandbox does. The filter has room for the loader, and for the program that it starts. */
static void filters_then_execs(void)
{
    static struct sock_filter with_loader[] = {
        BASICS,         ALLOW(execve),     ALLOW(wait4),           ALLOW(brk),
        ALLOW(access),  ALLOW(openat),     ALLOW(newfstatat),      ALLOW(fstat),
        ALLOW(pread64), ALLOW(mmap),       ALLOW(mprotect),        ALLOW(munmap),
        ALLOW(close),   ALLOW(arch_prctl), ALLOW(set_tid_address), ALLOW(set_robust_list),
        ALLOW(rseq),    ALLOW(prlimit64),  ALLOW(getrandom),       KILL};
    leave_proof();
    char *arguments[] = {host_arguments[0], "exit_at_once", NULL}, *copied[1024] = {0};
    for (size_t i = 0; environ[i] && i < COUNT_OF(copied) - 1; i++)
        copied[i] = strdup(environ[i]);
    pid_t child = fork();
    install_by_prctl(PROGRAM(with_loader));
    if (child == 0)
        execve(arguments[0], arguments, copied);
    await_child(child);
    execv(arguments[0], arguments);
}

/* libseccomp asks the kernel what it supports with calls like these. */
static void only_probes_for_seccomp(void)
{
    OBSERVE(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL));
    OBSERVE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, NULL));
    OBSERVE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL));
    prove_in_thread();
    in_child(leave_proof);
}

/* Strict mode also makes reading the processor's clock a fault. */
static void enters_strict_mode(void)
{
    leave_proof();
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0);
    pthread_mutex_lock(&work_lock);
    OBSERVE(write(STDOUT_FILENO, "strict\n", 7));
    pthread_mutex_unlock(&work_lock);
    syscall(SYS_exit, 0);
}

HOSTS(HOST(filters_by_prctl), HOST(filters_every_thread),
      HOST(filters_then_starts_threads_and_forks), HOST(nothing), HOST(exit_at_once),
      HOST(filters_then_execs), HOST(inherits_a_filter), HOST(only_probes_for_seccomp),
      HOST(enters_strict_mode))
