/* With LOCKPROF_MIN_BLOCK=0us, more pins than a page keeps apart. */
#include "support/handshake.h"

int main(void)
{
    static pthread_mutex_t file_lock = PTHREAD_MUTEX_INITIALIZER;
    FILE *file = tmpfile();
    CHECK(file);
    for (int i = 0; i < 40000; i++) {
        pthread_mutex_lock(&file_lock);
        CHECK(pwrite(fileno(file), "x", 1, 0) == 1);
        pthread_mutex_unlock(&file_lock);
    }
    return 0;
}
