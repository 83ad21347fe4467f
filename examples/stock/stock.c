/* A stock service that retries a Redis lock while it holds its local mutex. One busy item then
 * stops the sale of all the others. stock_fixed.c is the fix. */
#include "service.h"

static pthread_mutex_t stock_lock = PTHREAD_MUTEX_INITIALIZER;
static long sold[CLERKS];

static void sell(int redis, int item)
{
    pthread_mutex_lock(&stock_lock);
    claim_item(redis, item);
    sold[item]++;
    return_item(redis, item);
    pthread_mutex_unlock(&stock_lock);
}

int main(int argc, char **argv)
{
    return run_service(argc, argv);
}
