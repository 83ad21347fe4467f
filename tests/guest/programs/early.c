/* A host that locks before main and after it. It links libearly.so. */
#include "host.h"

static pthread_mutex_t earliest_lock = PTHREAD_MUTEX_INITIALIZER;

/* This runs before libc's own constructor, so there is no environment to read yet. */
static void lock_before_libc_starts(void)
{
    OBSERVE(pthread_mutex_lock(&earliest_lock));
    OBSERVE(usleep(200));
    errno = 0;
}
__attribute__((section(".preinit_array"),
               used)) static void (*earliest)(void) = lock_before_libc_starts;

__attribute__((constructor)) static void begin(void)
{
    leave_proof();
}

__attribute__((destructor)) static void end(void)
{
    leave_proof();
}

static void locks_before_and_after_main(void)
{
    OBSERVE(pthread_mutex_unlock(&earliest_lock));
    atexit(leave_proof);
}

HOSTS(HOST(locks_before_and_after_main))
