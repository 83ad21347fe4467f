#include "support/handshake.h"

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;

static NOINLINE void post_entry(void)
{
    pthread_mutex_lock(&ledger_lock);
    usleep(1000);
    pthread_mutex_unlock(&ledger_lock);
}

int main(void)
{
    post_entry();
}
