/* A host is an awkward but legal program. It prints what it observes, never an address, an id or a
 * time, so that its output is the same with and without the shim. A file holds several, and its
 * first argument picks one. */
#pragma once

#include <dlfcn.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "support/handshake.h"

enum { HOST_CANNOT_RUN = 77, UNTOUCHED_ERRNO = 4242 };

struct host {
    const char *name;
    void (*run)(void);
};

#define HOST(function)      \
    {                       \
#function, function \
    }
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

static UNUSED char **host_arguments;

/* Unbuffered, so that forks and crashes neither repeat nor lose a line. */
__attribute__((format(printf, 1, 2))) static inline void note(const char *format, ...)
{
    char line[250];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    say(line);
}

/* Makes a call, and prints its result and what it did to errno. */
#define OBSERVE(call)                                           \
    do {                                                        \
        errno = UNTOUCHED_ERRNO;                                \
        long result_ = (long)(call);                            \
        int errno_ = errno;                                     \
        note("%.180s = %ld, errno %d", #call, result_, errno_); \
    } while (0)

/* Skips the test on a machine that does not allow what the host needs. */
#define REQUIRE(condition) ((condition) ? (void)0 : (say(#condition), _exit(HOST_CANNOT_RUN)))

static pthread_mutex_t proof_lock = PTHREAD_MUTEX_INITIALIZER;

/* Shows that recording goes on: each "proof" printed must be an acquisition and a pin. */
static NOINLINE UNUSED void leave_proof(void)
{
    pthread_mutex_lock(&proof_lock);
    struct timespec left = {0, 1000000};
    nanosleep(&left, NULL);
    pthread_mutex_unlock(&proof_lock);
    syscall(SYS_write, STDOUT_FILENO, "proof\n", 6);
}

static inline void *proving_thread(void *result)
{
    leave_proof();
    return result;
}

static inline void prove_in_thread(void)
{
    join_thread(start_thread(proving_thread, NULL));
}

static inline void note_descriptors(void)
{
    for (int fd = 0; fd < 1024; fd++) {
        long flags = syscall(SYS_fcntl, fd, F_GETFD);
        if (flags >= 0)
            note("descriptor %d: flags %ld, %lo", fd, flags, syscall(SYS_fcntl, fd, F_GETFL));
    }
}

/* A joined thread stays listed for a moment, so this waits for the number to fall to 1. */
static inline void note_threads(void)
{
    struct stat tasks;
    for (int tries = 0; stat("/proc/self/task", &tasks) == 0; tries++) {
        if (tasks.st_nlink == 3 || tries == 10000) {
            note("threads: %d", (int)tasks.st_nlink - 2);
            return;
        }
        unseen_sleep_us(1000);
    }
}

static inline void note_signals(void)
{
    sigset_t blocked, pending;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            note("signal %d: %s", number, action.sa_handler == SIG_IGN ? "ignored" : "handled");
        if (sigismember(&blocked, number) == 1)
            note("signal %d: blocked, pending %d", number, sigismember(&pending, number));
    }
    stack_t stack;
    sigaltstack(NULL, &stack);
    note("signal stack: %d", stack.ss_flags);
}

/* All that a guest could have left behind. */
static inline void note_state(void)
{
    note_descriptors();
    note_threads();
    note_signals();
    siginfo_t child;
    note("children: %d", waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0);
    mode_t mask = umask(0);
    umask(mask);
    note("umask: %o", mask);
    note("dlerror: %d", dlerror() != NULL);
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &cancel_state);
    note("cancel state: %d", cancel_state);
}

static inline void await_child(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == HOST_CANNOT_RUN)
        _exit(HOST_CANNOT_RUN);
    note("child status: %#x", status);
}

static inline void in_child(void (*function)(void))
{
    pid_t child = fork();
    if (child == 0) {
        function();
        _exit(0);
    }
    await_child(child);
}

/* Gives the path of a library that was built beside the host. */
static inline const char *beside_host(char path[4096], const char *name)
{
    const char *self = host_arguments[0];
    snprintf(path, 4096, "%.*s/%s", (int)(strrchr(self, '/') - self), self, name);
    return path;
}

static inline int host_main(char **arguments, const struct host *hosts, size_t count)
{
    note("errno at the start: %d", errno);
    host_arguments = arguments;
    for (size_t i = 0; i < count; i++) {
        if (arguments[1] && strcmp(arguments[1], hosts[i].name) == 0) {
            hosts[i].run();
            leave_proof();
            note_state();
            return 0;
        }
    }
    return 98;
}

#define HOSTS(...)                                           \
    int main(UNUSED int count, char **arguments)             \
    {                                                        \
        static const struct host hosts[] = {__VA_ARGS__};    \
        return host_main(arguments, hosts, COUNT_OF(hosts)); \
    }
