/* For the two ways into prctl and seccomp: libc's, and syscall(). */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>

/* What a `before` found, for its `after`. */
struct confinement {
    bool sealed; /* the shim's system calls, just now; a failure undoes that */
    const struct sock_fprog *filter;
};

struct confinement confine_before_prctl(long option, long argument, long detail);
void confine_after_prctl(struct confinement confinement, long option, long argument, long result);
struct confinement confine_before_seccomp(long operation, long flags, long program);
void confine_after_seccomp(struct confinement confinement, long result);
