/* A second preloaded library, which must still see the host's calls. */
#include <dlfcn.h>

#include "support/handshake.h"

int counted_calls;
const pthread_mutex_t *counted_mutex; /* the unwinder has mutexes of its own */

#define COUNT(type, name, parameters, arguments, counts)  \
    type name parameters                                  \
    {                                                     \
        __typeof__(name) *next = dlsym(RTLD_NEXT, #name); \
        if (counts)                                       \
            step_advance(&counted_calls);                 \
        return next arguments;                            \
    }

COUNT(int, pthread_mutex_unlock, (pthread_mutex_t * mutex), (mutex), mutex == counted_mutex)
COUNT(int, nanosleep, (const struct timespec *time, struct timespec *left), (time, left), true)
COUNT(ssize_t, write, (int fd, const void *bytes, size_t size), (fd, bytes, size), true)
COUNT(ssize_t, read, (int fd, void *bytes, size_t size), (fd, bytes, size), true)
