/* A second preloaded library, which must still see the host's calls and none of the shim's. */
#include <dlfcn.h>

#include "support/handshake.h"

int counted_calls;

#define COUNT(type, name, parameters, arguments)          \
    type name parameters                                  \
    {                                                     \
        __typeof__(name) *next = dlsym(RTLD_NEXT, #name); \
        step_advance(&counted_calls);                     \
        return next arguments;                            \
    }

COUNT(int, pthread_mutex_unlock, (pthread_mutex_t * mutex), (mutex))
COUNT(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left))
COUNT(ssize_t, write, (int fd, const void *bytes, size_t size), (fd, bytes, size))
COUNT(ssize_t, read, (int fd, void *bytes, size_t size), (fd, bytes, size))
