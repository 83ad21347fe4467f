/* Says when its second thread sleeps on a lock, and lets it go on a line of input. */
#include "support/handshake.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t waiter;

static void *wait_for_lock(UNUSED void *unused)
{
    announce_tid(&waiter);
    pthread_mutex_lock(&lock);
    say("woke");
    pthread_mutex_unlock(&lock);
    return NULL;
}

int main(void)
{
    pthread_mutex_lock(&lock);
    pthread_t thread = start_thread(wait_for_lock, NULL);
    await_asleep(&waiter);
    say("asleep");
    await_input();
    pthread_mutex_unlock(&lock);
    join_thread(thread);
    return 0;
}
