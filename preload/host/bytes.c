/* The linker sends the shim's copies here, and so straight to libc. A sanitizer in the host would
 * otherwise intercept them, and report races in memory whose handover it cannot see. Its
 * functions have no version, so asking for one passes them by. */
#include <string.h>

#include "arch/versions.h"
#include "host/real.h"

#define FORWARD(type, name, version, parameters, arguments) \
    type __wrap_##name parameters                           \
    {                                                       \
        return REAL_VERSION(name, version) arguments;       \
    }

FORWARD(void *, memcpy, ARCH_MEMCPY_VERSION, (void *to, const void *from, size_t size),
        (to, from, size))
FORWARD(void *, mempcpy, ARCH_OLDEST_VERSION, (void *to, const void *from, size_t size),
        (to, from, size))
FORWARD(void *, memmove, ARCH_OLDEST_VERSION, (void *to, const void *from, size_t size),
        (to, from, size))
FORWARD(void *, memset, ARCH_OLDEST_VERSION, (void *to, int byte, size_t size), (to, byte, size))
FORWARD(size_t, strlen, ARCH_OLDEST_VERSION, (const char *text), (text))
FORWARD(size_t, strnlen, ARCH_OLDEST_VERSION, (const char *text, size_t limit), (text, limit))
