/* Hosts that start, replace and end processes in every way. */
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>

#include "host.h"

static pthread_mutex_t busy_lock = PTHREAD_MUTEX_INITIALIZER;
static int stopping;

static void nothing(void)
{
}

static void prove_and_note(void)
{
    leave_proof();
    prove_in_thread();
    note_state();
}

static void *lock_until_stopped(UNUSED void *unused)
{
    while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
        pthread_mutex_lock(&busy_lock);
        usleep(20);
        pthread_mutex_unlock(&busy_lock);
    }
    return NULL;
}

static void forks(void)
{
    leave_proof();
    in_child(prove_and_note);
}

static void take_busy_lock(void)
{
    pthread_mutex_lock(&busy_lock);
}

static void release_busy_lock(void)
{
    pthread_mutex_unlock(&busy_lock);
}

static void forks_among_threads(void)
{
    pthread_atfork(take_busy_lock, release_busy_lock, release_busy_lock);
    pthread_t threads[] = {start_thread(lock_until_stopped, NULL),
                           start_thread(lock_until_stopped, NULL)};
    for (int i = 0; i < 20; i++)
        in_child(leave_proof);
    step_advance(&stopping);
    join_thread(threads[0]);
    join_thread(threads[1]);
}

static void *forking_thread(UNUSED void *unused)
{
    in_child(prove_and_note);
    return NULL;
}

static void forks_from_a_thread(void)
{
    join_thread(start_thread(forking_thread, NULL));
}

static int stay_in_loader(UNUSED struct dl_phdr_info *module, UNUSED size_t size, void *step)
{
    step_advance(step);
    step_await(step, 2);
    return 1;
}

static void *hold_loader_lock(void *step)
{
    dl_iterate_phdr(stay_in_loader, step);
    return NULL;
}

/* fork does not reset this lock, so a child that asks the loader for its modules hangs. */
static void forks_while_the_loader_is_locked(void)
{
    int step = 0;
    pthread_t thread = start_thread(hold_loader_lock, &step);
    step_await(&step, 1);
    in_child(leave_proof);
    step_advance(&step);
    join_thread(thread);
}

static void prove_in_copy(pid_t child)
{
    if (child == 0) {
        leave_proof();
        _exit(3);
    }
    await_child(child);
}

static void forks_without_handlers(void)
{
    leave_proof();
    prove_in_copy(_Fork());
    prove_in_copy((pid_t)syscall(SYS_fork));
    prove_in_copy((pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
}

static void vfork_and_exec(const char *program)
{
    pid_t child = vfork();
    if (child == 0) {
        execl(program, program, "nothing", NULL);
        _exit(errno);
    }
    await_child(child);
}

static void vforks(void)
{
    leave_proof();
    vfork_and_exec(host_arguments[0]);
    vfork_and_exec("/absent");
}

/* As a shell does, between vfork and exec. */
static void vforks_and_redirects(void)
{
    pid_t child = vfork();
    if (child == 0) {
        int fd = open("/dev/null", O_WRONLY);
        usleep(500);
        _exit(write(fd, "lost", 4) == 4 ? 0 : 1);
    }
    await_child(child);
}

/* What the child gives up, in its parent's memory, the parent still has. */
static void vforks_a_child_that_confines_itself(void)
{
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    pid_t child = vfork();
    if (child == 0) {
        closefrom(0);
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        _exit(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &allow}));
    }
    await_child(child);
    in_child(prove_and_note);
}

static void spawns(void)
{
    char *arguments[] = {host_arguments[0], "nothing", NULL};
    pid_t child;
    CHECK(posix_spawn(&child, arguments[0], NULL, NULL, arguments, environ) == 0);
    await_child(child);
    OBSERVE(posix_spawn(&child, "/absent", NULL, NULL, arguments, environ));
    OBSERVE(posix_spawnp(&child, "absent", NULL, NULL, arguments, environ));
    OBSERVE(system("exit 4"));
    FILE *pipe = popen("echo piped; exit 5", "r");
    char line[16];
    note("%s", fgets(line, sizeof line, pipe));
    OBSERVE(pclose(pipe));
}

/* Its environment is the host's own business: the shim may not add itself to it. */
static void spawns_with_its_own_environment(void)
{
    char *arguments[] = {"env", NULL}, *environment[] = {"ONLY=this", NULL};
    pid_t child;
    CHECK(posix_spawn(&child, "/usr/bin/env", NULL, NULL, arguments, environment) == 0);
    await_child(child);
}

static void fails_to_exec(void)
{
    char *arguments[] = {"absent", NULL};
    OBSERVE(execv("/absent", arguments));
    OBSERVE(execve("/", arguments, environ));
    OBSERVE(execvp("absent", arguments));
    OBSERVE(execvpe("absent", arguments, environ));
    OBSERVE(execl("/absent", "absent", NULL));
    OBSERVE(execlp("absent", "absent", NULL));
    OBSERVE(execle("/absent", "absent", NULL, environ));
    OBSERVE(fexecve(STDIN_FILENO, arguments, environ));
    OBSERVE(execveat(AT_FDCWD, "/absent", arguments, environ, 0));
    const char *volatile wild = (const char *)8;
    OBSERVE(execve(wild, arguments, environ));
    prove_in_thread();
}

static void execs(void)
{
    leave_proof();
    start_thread(lock_until_stopped, NULL);
    CHECK(chdir("/") == 0);
    signal(SIGHUP, SIG_IGN);
    execl(host_arguments[0], "renamed", "nothing", NULL);
}

static void becomes_a_daemon(void)
{
    int alive[2];
    CHECK(pipe(alive) == 0);
    pid_t child = fork();
    if (child == 0) {
        CHECK(daemon(0, 1) == 0);
        alarm(60); /* it has left the process group that the test would kill */
        prove_and_note();
        exit(0);
    }
    close(alive[1]);
    char byte;
    CHECK(read(alive[0], &byte, 1) == 0);
    await_child(child);
}

static void *lock_once(UNUSED void *unused)
{
    take_busy_lock();
    release_busy_lock();
    return NULL;
}

static void *start_threads_for_ever(UNUSED void *unused)
{
    for (;;)
        join_thread(start_thread(lock_once, NULL));
    return NULL;
}

/* Each fork copies other threads half way through their first calls. */
static void forks_while_threads_start(void)
{
    start_thread(start_threads_for_ever, NULL);
    for (int i = 0; i < 50; i++)
        in_child(prove_in_thread);
    exit(0);
}

static void exits_while_threads_run(void)
{
    for (int i = 0; i < 4; i++)
        start_thread(lock_until_stopped, NULL);
    start_thread(start_threads_for_ever, NULL);
    leave_proof();
    exit(7);
}

static void *outlive_main(void *main_thread)
{
    join_thread(*(pthread_t *)main_thread);
    leave_proof();
    prove_in_thread();
    return NULL;
}

static void leaves_main_by_pthread_exit(void)
{
    static pthread_t main_thread;
    main_thread = pthread_self();
    leave_proof();
    atexit(leave_proof);
    start_thread(outlive_main, &main_thread);
    pthread_exit(NULL);
}

/* The kernel refuses this to a process that has a second thread. */
static void unshares(void)
{
    leave_proof();
    REQUIRE(unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0);
    prove_in_thread();
    in_child(prove_and_note);
}

static void be_process_one(void)
{
    REQUIRE(unshare(CLONE_NEWUSER | CLONE_NEWPID) == 0);
    in_child(leave_proof);
}

static void has_two_children_with_one_pid(void)
{
    in_child(be_process_one);
    in_child(be_process_one);
}

static void rewrites_its_arguments_and_environment(void)
{
    memset(host_arguments[0], 'x', strlen(host_arguments[0]));
    for (char **entry = environ; *entry; entry++)
        memset(*entry, 'x', strlen(*entry));
    clearenv();
    prove_in_thread();
    in_child(prove_and_note);
}

static void lists_its_environment(void)
{
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, "LOCKPROF_", 9) != 0 && strncmp(*entry, "LD_PRELOAD=", 11) != 0)
            note("%.*s", (int)strcspn(*entry, "="), *entry);
    }
}

HOSTS(HOST(nothing), HOST(forks), HOST(forks_among_threads), HOST(forks_from_a_thread),
      HOST(forks_while_the_loader_is_locked), HOST(forks_without_handlers), HOST(vforks),
      HOST(vforks_a_child_that_confines_itself), HOST(forks_while_threads_start),
      HOST(vforks_and_redirects), HOST(spawns), HOST(spawns_with_its_own_environment),
      HOST(fails_to_exec), HOST(execs), HOST(becomes_a_daemon), HOST(exits_while_threads_run),
      HOST(leaves_main_by_pthread_exit), HOST(unshares), HOST(has_two_children_with_one_pid),
      HOST(rewrites_its_arguments_and_environment), HOST(lists_its_environment))
