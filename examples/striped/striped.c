/* coarse.c, fixed: each lock guards a stripe of the sessions, so threads rarely want the same. */
#include <stdlib.h>

#include "load.h"

enum { STRIPES = 1024 };

static pthread_mutex_t *stripes;
uint64_t sessions[SESSIONS];

static void create_stripes(void)
{
    stripes = calloc(STRIPES, sizeof *stripes);
    if (!stripes)
        err(1, "cannot make the locks");
    for (int i = 0; i < STRIPES; i++)
        pthread_mutex_init(&stripes[i], NULL);
}

static void update_session(unsigned session, uint64_t event)
{
    pthread_mutex_t *stripe = &stripes[session % STRIPES];
    pthread_mutex_lock(stripe);
    sessions[session] = digest(sessions[session], event);
    pthread_mutex_unlock(stripe);
}

int main(void)
{
    create_stripes();
    return run_load();
}
