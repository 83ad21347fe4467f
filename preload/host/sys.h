/* The shim's own system calls. They bypass libc and the hooks, keep errno, and return -errno. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#include "arch/syscall.h"
#include "host/compiler.h"

/* Set once the host has a seccomp filter of its own, which might kill it for any call of ours. */
extern HIDDEN bool sys_sealed;

/* Each use also adds its number to the list that filter.c checks. */
#define SYS_PADDED(number, a, b, c, d, e, f, ...)                                               \
    ({                                                                                          \
        static const uint16_t listed __attribute__((section("system_calls"), used)) = number;   \
        arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f)); \
    })
/* For the call that undoes an earlier one. sys_seal leaves time for those. */
#define SYS_FINISH(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS(...) (LOAD(sys_sealed) ? -EPERM : SYS_FINISH(__VA_ARGS__))

void sys_seal(void);
void sys_sleep(uint64_t duration_ns);

/* Reads the start of a small file as a string, which is empty on failure. */
void sys_read_file(const char *path, char *text, size_t size);

struct signal_mask {
    uint64_t host;
    bool changed;
};

struct signal_mask sys_block_signals(void);
void sys_restore_signals(struct signal_mask mask);

/* Whether the thread runs on its alternate signal stack, and `address` lies there. */
bool sys_signal_stack_has(uintptr_t address);

/* One line on the host's stderr. */
void sys_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
