/* How calls lie on the stack. */
#pragma once

#include <stdint.h>

/* User addresses fit in this many bits unless a program asks the kernel for higher ones. */
enum { ARCH_ADDRESS_BITS = 47 };

/* Where a walk starts. It stays good until the function that made it returns to its caller. */
struct caller {
    const uintptr_t *return_slot;
    uintptr_t fp;
};

#define CALLER                                                          \
    ((struct caller){(const uintptr_t *)__builtin_frame_address(0) + 1, \
                     *(const uintptr_t *)__builtin_frame_address(0)})

static inline uintptr_t arch_caller_sp(struct caller caller)
{
    return (uintptr_t)(caller.return_slot + 1);
}

static inline uintptr_t arch_sp(void)
{
    uintptr_t sp;
    __asm__("mov %%rsp, %0" : "=r"(sp));
    return sp;
}

/* Calls `function` on the stack that ends at `top`, which is aligned to 16 bytes. */
void arch_call_on_stack(void *argument, void (*function)(void *), void *top);

static inline void arch_pause(void)
{
    __builtin_ia32_pause();
}

static inline int arch_spin_lock_is_free(const volatile int *lock)
{
    return *lock > 0;
}
