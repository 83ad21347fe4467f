/* A table of sessions behind one lock. Nothing blocks under it, yet only one core can work at a
 * time. striped.c is the fix. */
#include "load.h"

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
uint64_t sessions[SESSIONS];

static void update_session(unsigned session, uint64_t event)
{
    pthread_mutex_lock(&table_lock);
    sessions[session] = digest(sessions[session], event);
    pthread_mutex_unlock(&table_lock);
}

int main(void)
{
    return run_load();
}
