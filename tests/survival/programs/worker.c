/* Usage: worker ROUNDS [ENDING]
 * Two threads each make ROUNDS reads under a lock, for ever if that is 0. Under
 * LOCKPROF_MIN_BLOCK=0us each read is a pin. The file "progress" counts the finished rounds. */
#include <signal.h>
#include <sys/mman.h>

#include "support/handshake.h"

static pthread_mutex_t left_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t last_lock = PTHREAD_MUTEX_INITIALIZER;
static long rounds, *progress;
static int file;

static void *work(void *lock)
{
    for (long round = 0; round < rounds || rounds == 0; round++) {
        char byte;
        pthread_mutex_lock(lock);
        CHECK(pread(file, &byte, 1, 0) == 1);
        pthread_mutex_unlock(lock);
        __atomic_add_fetch(progress, 1, __ATOMIC_SEQ_CST);
    }
    return NULL;
}

static void end_by(const char *ending)
{
    pthread_mutex_lock(&last_lock);
    if (strcmp(ending, "kill") == 0)
        raise(SIGKILL);
    if (strcmp(ending, "crash") == 0)
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
    if (strcmp(ending, "abort") == 0)
        abort();
    if (strcmp(ending, "_exit") == 0)
        _exit(3);
    await_input();
    pthread_mutex_unlock(&last_lock);
}

int main(int count, char **arguments)
{
    rounds = atol(arguments[1]);
    file = open("progress", O_RDWR | O_CREAT, 0600);
    CHECK(file >= 0 && ftruncate(file, sizeof *progress) == 0);
    progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    say("started");
    pthread_t thread = start_thread(work, &left_lock);
    work(&right_lock);
    join_thread(thread);
    say("worked");
    if (count > 2)
        end_by(arguments[2]);
    return 0;
}
