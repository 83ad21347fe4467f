/* Runs programs, each in a process group of its own and under a time limit.
 *
 *     struct outcome run = RUN(.argv = ARGS(test_program("pins/sleeper")), .profiled = true);
 *     json_t *report = report_json(run.runs, NULL);
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct command {
    const char *const *argv; /* looked up in PATH, with the sbin folders added */
    /* NAME=value to set, or NAME to unset; applied last. LOCKPROF_* is never inherited. */
    const char *const *env;
    bool profiled;     /* preload the shim */
    const char *dir;   /* default: the scratch folder */
    const char *input; /* for standard input, a pipe; at most 64 KB */
    int timeout_s;     /* default: 60. Past it the group is killed and the test fails. */
};

struct outcome {
    int status; /* as in a shell: the exit status, or 128 + the signal */
    const char *out;
    const char *err;
    const char *runs; /* its LOCKPROF_DIR, which is new for each command unless `env` sets it */
    pid_t pid;
};

#define RUN(...) command_run((struct command){__VA_ARGS__})
#define RUN_OK(...) command_run_ok((struct command){__VA_ARGS__})
#define START(...) process_start((struct command){__VA_ARGS__})

struct outcome command_run(struct command command);
/* Also fails the test unless the status is 0. */
struct outcome command_run_ok(struct command command);

/* A command in the background. */
struct process {
    pid_t pid;
    const char *runs;
    /* The rest is command.c's own. */
    const char *name;
    const char *out_path;
    const char *err_path;
    int input;
    size_t out_seen;
    long long deadline_us;
    bool finished;
};

struct process *process_start(struct command command);
/* Waits for the next line of standard output that contains `part`, and returns it. */
const char *process_wait_for_line(struct process *process, const char *part);
void process_send(struct process *process, const char *text);
/* For polling loops: pauses briefly, and fails the test if the process has ended or is overdue. */
void process_keep_waiting(struct process *process, const char *for_what);
/* Closes its input, waits for it to end, and kills what is left of its group. */
struct outcome process_finish(struct process *process);
/* Signals its whole group, then finishes it. */
struct outcome process_kill(struct process *process, int signal);
