/* A JNI library with a pin of its own. Its method takes no arguments, so it needs no JNI header. */
#include <pthread.h>
#include <unistd.h>

pthread_mutex_t native_lock = PTHREAD_MUTEX_INITIALIZER;

void Java_Locks_sleepUnderMutex(void)
{
    pthread_mutex_lock(&native_lock);
    usleep(10000);
    pthread_mutex_unlock(&native_lock);
}
