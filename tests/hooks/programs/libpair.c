/* Two locks whose addresses differ in one bit. */
#include <pthread.h>

static pthread_mutex_t first_lock __attribute__((aligned(64))) = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t second_lock __attribute__((aligned(128))) = PTHREAD_MUTEX_INITIALIZER;

void take_pair(void)
{
    for (int i = 0; i < 3; i++) {
        pthread_mutex_t *lock = i ? &second_lock : &first_lock;
        pthread_mutex_lock(lock);
        pthread_mutex_unlock(lock);
    }
}
