#include "launcher/child.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launcher/say.h"
#include "symbols/symbols.h"

struct signals signals_take_over(void)
{
    static const int watched[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};
    struct signals signals;
    sigemptyset(&signals.watched);
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++)
        sigaddset(&signals.watched, watched[i]);
    /* A closed standard error must not replace the program's exit status. */
    sigset_t blocked = signals.watched;
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_BLOCK, &blocked, &signals.old_mask);
    /* If SIGCHLD were ignored, the status would be lost. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals.old_sigchld);
    return signals;
}

/* As a shell does, it takes a file with no #! line for a script, but not a foreign binary. */
static void execute(const struct child *child)
{
    execve(child->path, child->argv, child->environment);
    if (errno != ENOEXEC)
        return;
    if (!(symbols_file_facts(child->path) & SYMBOLS_IS_FOREIGN))
        execvpe(child->path, child->argv, child->environment);
    errno = ENOEXEC;
}

pid_t child_start(const struct signals *signals, const struct child *child)
{
    pid_t pid = fork();
    if (pid > 0)
        return pid;
    if (pid == 0) {
        sigaction(SIGCHLD, &signals->old_sigchld, NULL);
        sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
        if (child->output_to_stderr)
            dup2(STDERR_FILENO, STDOUT_FILENO);
        execute(child);
    }
    int cause = errno;
    say("cannot run %s: %s", child->path, g_strerror(cause));
    if (pid == 0)
        _exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
    return -1;
}

/* A terminal signals the whole group, so the child has its own copy already. Only a hangup goes to
 * the session's leader alone. And the child's signals to its group must not come back to it. */
static bool is_for_child(const siginfo_t *info, pid_t pid)
{
    if (info->si_signo == SIGCHLD)
        return false;
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGALRM || (info->si_signo == SIGHUP && getsid(0) == getpid());
    return info->si_pid != pid;
}

/* Reaps adopted orphans too. */
static bool has_ended(pid_t pid, int *status)
{
    for (pid_t ended; (ended = waitpid(-1, status, WNOHANG)) > 0;)
        if (ended == pid)
            return true;
    return false;
}

bool child_wait(const struct signals *signals, pid_t pid, uint64_t timeout_ns, int *status)
{
    int64_t deadline_us = g_get_monotonic_time() + (int64_t)(timeout_ns / 1000);
    while (!has_ended(pid, status)) {
        int64_t left_us = deadline_us - g_get_monotonic_time();
        if (timeout_ns && left_us <= 0)
            return false;
        struct timespec left = {left_us / G_USEC_PER_SEC, left_us % G_USEC_PER_SEC * 1000};
        siginfo_t info;
        if (sigtimedwait(&signals->watched, &info, timeout_ns ? &left : NULL) > 0 &&
            is_for_child(&info, pid))
            kill(pid, info.si_signo);
    }
    return true;
}

void child_exit_alike(int status)
{
    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    /* A shell stops its loop only if the command died of the interrupt. Our core would overwrite
     * the program's. */
    int number = WTERMSIG(status);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    exit(128 + number);
}
