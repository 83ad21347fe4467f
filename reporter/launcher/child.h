/* Runs a program as if the launcher were not there: in the same process group, with the same signal
 * mask and dispositions, and with the signals that are sent to the launcher passed on. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum { STATUS_TIMED_OUT = 124, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

struct signals {
    sigset_t watched;
    sigset_t old_mask;
    struct sigaction old_sigchld;
};

/* Call it once, before the first child. */
struct signals signals_take_over(void);

struct child {
    const char *path;
    char *const *argv;
    char *const *environment;
    bool output_to_stderr;
};

/* Returns its pid, or -1 after saying why not. */
pid_t child_start(const struct signals *signals, const struct child *child);
/* Gives its wait status. False if it still runs after `timeout_ns`; 0 is no limit. */
bool child_wait(const struct signals *signals, pid_t pid, uint64_t timeout_ns, int *status);
/* Ends the launcher in the way that this wait status tells of. */
_Noreturn void child_exit_alike(int status);
