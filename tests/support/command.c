#include "support/command.h"

#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/files.h"
#include "support/text.h"

enum { DEFAULT_TIMEOUT_S = 60, POLL_US = 2000 };

static GSList *started;

static void kill_unfinished(void)
{
    for (GSList *item = started; item; item = item->next) {
        const struct process *process = item->data;
        if (!process->finished) {
            kill(-process->pid, SIGKILL);
            waitpid(process->pid, NULL, 0);
        }
    }
}

static char **environment_for(const struct command *command, const char *runs)
{
    char **env = g_get_environ();
    for (char **entry = environ; *entry; entry++) {
        if (g_str_has_prefix(*entry, "LOCKPROF_") || g_str_has_prefix(*entry, "BXFI_"))
            env = g_environ_unsetenv(env, kept(g_strndup(*entry, strcspn(*entry, "="))));
    }
    env = g_environ_setenv(env, "PATH", text_format("%s:/usr/sbin:/sbin", getenv("PATH")), TRUE);
    env = g_environ_setenv(env, "LOCKPROF_DIR", runs, TRUE);
    env = command->profiled ? g_environ_setenv(env, "LD_PRELOAD", shim_path(), TRUE)
                            : g_environ_unsetenv(env, "LD_PRELOAD");
    for (const char *const *entry = command->env; entry && *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        env = equals ? g_environ_setenv(env, kept(g_strndup(*entry, equals - *entry)), equals + 1,
                                        TRUE)
                     : g_environ_unsetenv(env, *entry);
    }
    return kept(env);
}

/* A command starts the same way whatever the test runner has ignored or blocked. */
static void prepare_child(G_GNUC_UNUSED void *unused)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static int create_output(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    cr_assert(fd >= 0, "cannot create %s", path);
    return fd;
}

struct process *process_start(struct command command)
{
    unsigned number = g_slist_length(started) + 1;
    char **env = environment_for(&command, scratch_path(text_format("runs-%u", number)));
    int timeout_s = command.timeout_s ? command.timeout_s : DEFAULT_TIMEOUT_S;
    struct process *process = kept(g_new(struct process, 1));
    *process = (struct process){
        .runs = g_environ_getenv(env, "LOCKPROF_DIR"),
        .name = kept(g_strjoinv(" ", (char **)command.argv)),
        .out_path = scratch_path(text_format("stdout-%u", number)),
        .err_path = scratch_path(text_format("stderr-%u", number)),
        .deadline_us = g_get_monotonic_time() + (long long)timeout_s * G_USEC_PER_SEC,
    };

    int out = create_output(process->out_path), err = create_output(process->err_path);
    int input[2];
    cr_assert(pipe2(input, O_CLOEXEC) == 0);
    process->input = input[1];
    if (command.input)
        process_send(process, command.input);
    GError *error = NULL;
    g_spawn_async_with_fds(command.dir ? command.dir : scratch_dir(), (char **)command.argv, env,
                           G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH_FROM_ENVP, prepare_child,
                           NULL, &process->pid, input[0], out, err, &error);
    cr_assert(!error, "%s", error ? error->message : "");
    close(input[0]);
    close(out);
    close(err);

    if (!started)
        atexit(kill_unfinished);
    started = g_slist_prepend(started, process);
    return process;
}

void process_send(struct process *process, const char *text)
{
    signal(SIGPIPE, SIG_IGN);
    cr_assert(write(process->input, text, strlen(text)) == (ssize_t)strlen(text),
              "cannot write to %s", process->name);
}

/* Leaves it unreaped, so that its id cannot pass to a stranger before its group is killed. */
static bool has_ended(const struct process *process)
{
    siginfo_t info = {0};
    waitid(P_PID, process->pid, &info, WEXITED | WNOHANG | WNOWAIT);
    return info.si_pid != 0;
}

static void give_up(const struct process *process, const char *why, const char *for_what)
{
    cr_assert_fail("%s: %s, waiting for %s\nstdout: %.4000s\nstderr: %.4000s", process->name, why,
                   for_what, file_read(process->out_path, NULL),
                   file_read(process->err_path, NULL));
}

static void pause_until_overdue(const struct process *process, const char *for_what)
{
    if (g_get_monotonic_time() > process->deadline_us)
        give_up(process, "timed out", for_what);
    g_usleep(POLL_US);
}

void process_keep_waiting(struct process *process, const char *for_what)
{
    if (has_ended(process))
        give_up(process, "ended", for_what);
    pause_until_overdue(process, for_what);
}

static const char *next_line_with(struct process *process, const char *part)
{
    g_autofree char *out = NULL;
    g_file_get_contents(process->out_path, &out, NULL, NULL);
    for (char *end; (end = strchr(out + process->out_seen, '\n'));) {
        const char *line = out + process->out_seen;
        process->out_seen = end + 1 - out;
        *end = '\0';
        if (strstr(line, part))
            return kept(g_strdup(line));
    }
    return NULL;
}

const char *process_wait_for_line(struct process *process, const char *part)
{
    for (;;) {
        bool ended = has_ended(process);
        const char *line = next_line_with(process, part);
        if (line)
            return line;
        if (ended)
            give_up(process, "ended", part);
        pause_until_overdue(process, part);
    }
}

struct outcome process_finish(struct process *process)
{
    close(process->input);
    while (!has_ended(process))
        pause_until_overdue(process, "its end");
    kill(-process->pid, SIGKILL);
    int status = 0;
    waitpid(process->pid, &status, 0);
    process->finished = true;
    return (struct outcome){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = file_read(process->out_path, NULL),
        .err = file_read(process->err_path, NULL),
        .runs = process->runs,
        .pid = process->pid,
    };
}

struct outcome process_kill(struct process *process, int signal)
{
    kill(-process->pid, signal);
    return process_finish(process);
}

struct outcome command_run(struct command command)
{
    return process_finish(process_start(command));
}

struct outcome command_run_ok(struct command command)
{
    struct process *process = process_start(command);
    struct outcome outcome = process_finish(process);
    cr_assert(outcome.status == 0, "%s: status %d\nstdout: %.4000s\nstderr: %.4000s", process->name,
              outcome.status, outcome.out, outcome.err);
    return outcome;
}
