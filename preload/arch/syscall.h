#pragma once

#include <linux/audit.h>

/* How a seccomp filter knows this architecture. */
#define ARCH_AUDIT AUDIT_ARCH_X86_64

/* Returns -errno on failure. It leaves errno alone and is no cancellation point. */
static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    long result;
    __asm__ volatile("syscall"
                     : "=a"(result)
                     : "a"(number), "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return result;
}
