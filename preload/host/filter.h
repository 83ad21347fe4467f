/* Reads a seccomp filter that the kernel has accepted. */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>

/* Whether it could answer one of the shim's own system calls with a signal. */
bool filter_may_kill(const struct sock_fprog *filter);
