/* stock.c, with the Redis lock taken first. The mutex now guards only the change in memory. */
#include "service.h"

static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;
static long sold[CLERKS];

static void sell(int redis, int item)
{
    claim_item(redis, item);
    pthread_mutex_lock(&stock_lock);
    sold[item]++;
    pthread_mutex_unlock(&stock_lock);
    return_item(redis, item);
}

int main(int argc, char **argv)
{
    return run_service(argc, argv);
}
