/* A pin whose thread, lock, function and file have names that look like markup or separators. */
#include "support/handshake.h"

pthread_mutex_t lock __asm__("\"<b id=lock>'&amp;\"") = PTHREAD_MUTEX_INITIALIZER;
static pid_t waiter_tid;

static void *wait_for_lock(UNUSED void *argument)
{
    pthread_setname_np(pthread_self(), "</script>\"\n\x1b\xff;");
    announce_tid(&waiter_tid);
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    return NULL;
}

void doze(void) __asm__("\"f.<i>.</script>&lt;';{{data}}\x1b\xff\"");
void nap(void) __asm__("\"<b id=function>;{{data}} 7\"");

int main(void)
{
    pthread_mutex_lock(&lock); /* <b id=source></pre> */
    pthread_t waiter = start_thread(wait_for_lock, NULL);
    await_asleep(&waiter_tid);
    nap();
    pthread_mutex_unlock(&lock);
    join_thread(waiter);
    return 0;
}

#line 1 "<b id=file>\"<!--;\n\x1b\xff.c"
NOINLINE void doze(void)
{
    usleep(20000);
}

NOINLINE void nap(void)
{
    doze();
}
