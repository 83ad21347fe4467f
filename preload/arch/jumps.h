/* Where a longjmp goes. */
#pragma once

#include <setjmp.h>
#include <stdint.h>

/* glibc mixes the saved stack pointer with the thread's pointer guard, and rotates it. */
static inline uintptr_t arch_jump_sp(const struct __jmp_buf_tag *target)
{
    enum { SP_INDEX = 6, ROTATION = 17 };
    uintptr_t guard, saved = target->__jmpbuf[SP_INDEX];
    __asm__("mov %%fs:0x30, %0" : "=r"(guard));
    return (saved >> ROTATION | saved << (64 - ROTATION)) ^ guard;
}
