/* subject MODE: what the launcher's and the summary's tests run. */
#include <signal.h>

#include "support/handshake.h"

static pthread_mutex_t left_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right_lock = PTHREAD_MUTEX_INITIALIZER;
static int step;

static NOINLINE void take_both(pthread_mutex_t *first, pthread_mutex_t *second)
{
    pthread_mutex_lock(first);
    step_advance(&step);
    step_await(&step, 2);
    pthread_mutex_lock(second);
}

static void *other_way(UNUSED void *unused)
{
    take_both(&right_lock, &left_lock);
    return NULL;
}

/* Leaves a daemon behind too, in a session of its own and with no parent. */
static void hang(void)
{
    if (fork() == 0) {
        CHECK(setsid() > 0);
        if (fork() == 0) {
            printf("%d\n", getpid());
            fflush(stdout);
            unseen_sleep_us(50000000);
        }
        _exit(0);
    }
    start_thread(other_way, NULL);
    take_both(&left_lock, &right_lock);
}

static NOINLINE void nap_under_lock(void)
{
    pthread_mutex_lock(&left_lock);
    usleep(1000);
    pthread_mutex_unlock(&left_lock);
}

static NOINLINE void sync_under_lock(const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT, 0600);
    pthread_mutex_lock(&left_lock);
    CHECK(fsync(file) == 0);
    pthread_mutex_unlock(&left_lock);
}

static void leave(int number)
{
    _exit(number == SIGTERM ? 42 : 43);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    pthread_mutex_lock(&right_lock);
    pthread_mutex_unlock(&right_lock);
    if (strcmp(argv[1], "pin") == 0)
        nap_under_lock();
    if (strcmp(argv[1], "sync") == 0)
        sync_under_lock(argv[2]);
    if (strcmp(argv[1], "hang") == 0)
        hang();
    if (strcmp(argv[1], "serve") == 0) {
        signal(SIGTERM, leave);
        nap_under_lock();
        say("ready");
        await_input();
    }
    return 0;
}
