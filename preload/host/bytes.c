/* The linker sends the shim's copies here, and so straight to libc. A sanitizer in the host would
 * otherwise intercept them, and report races in memory whose handover it cannot see. */
#include <string.h>

#include "host/real.h"

#define FORWARD(type, name, parameters, arguments) \
    type __wrap_##name parameters                  \
    {                                              \
        return REAL(name) arguments;               \
    }

FORWARD(void *, memcpy, (void *to, const void *from, size_t size), (to, from, size))
FORWARD(void *, mempcpy, (void *to, const void *from, size_t size), (to, from, size))
FORWARD(void *, memmove, (void *to, const void *from, size_t size), (to, from, size))
FORWARD(void *, memset, (void *to, int byte, size_t size), (to, byte, size))
FORWARD(size_t, strlen, (const char *text), (text))
FORWARD(size_t, strnlen, (const char *text, size_t limit), (text, limit))
