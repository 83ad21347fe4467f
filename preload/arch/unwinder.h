/* libunwind's names for this processor. */
#pragma once

#include <libunwind.h>

#define ARCH_UNWINDER_LIBRARY "libunwind-x86_64.so.8"
#define ARCH_UNWINDER_PREFIX "_Ux86_64_"

enum { ARCH_UNWINDER_FP = UNW_X86_64_RBP };
