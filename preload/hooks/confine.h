/* For the two ways into prctl and seccomp: libc's, and syscall(). */
#pragma once

#include <stdbool.h>

/* Each `before` returns whether it sealed the shim's system calls, which a failure undoes. */
bool confine_before_prctl(long option, long argument, long detail);
void confine_after_prctl(bool sealed, long option, long argument, long result);
bool confine_before_seccomp(long operation, long flags, long program);
void confine_after_seccomp(bool sealed, long result);
