/* glibc's symbol versions for the functions that it has twice. versions.map declares them. */
#pragma once

#define ARCH_OLDEST_VERSION "GLIBC_2.2.5"
#define ARCH_CONDITION_VERSION "GLIBC_2.3.2"
#define ARCH_SPAWN_VERSION "GLIBC_2.15"
#define ARCH_MEMCPY_VERSION "GLIBC_2.14"
