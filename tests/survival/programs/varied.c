/* varied SCENE ROUNDS: many quick operations, in many places. */
#include "support/handshake.h"

enum { PATH_BITS = 7, THREADS = 4, INSTANCES = 400000 };

static int sink;
static long rounds;
static pthread_mutex_t *instances;

static NOINLINE void descend(unsigned path, int depth);

static NOINLINE void turn(unsigned path, int depth)
{
    descend(path, depth);
}

static NOINLINE void descend(unsigned path, int depth)
{
    if (depth == 0)
        CHECK(write(sink, "", 1) == 1);
    else if (path & 1)
        turn(path >> 1, depth - 1);
    else
        descend(path >> 1, depth - 1);
}

static void take(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    pthread_mutex_unlock(mutex);
}

static void *take_at_random(void *seed)
{
    for (long i = 0; i < rounds; i++)
        take(&instances[rand_r(seed) % INSTANCES]);
    return NULL;
}

/* More than the shim's table of locks takes, and never destroyed, like std::mutex. */
static void take_instances(void)
{
    instances = calloc(INSTANCES, sizeof(pthread_mutex_t));
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    for (int i = 0; i < THREADS; i++) {
        seeds[i] = i;
        threads[i] = start_thread(take_at_random, &seeds[i]);
    }
    for (int i = 0; i < THREADS; i++)
        join_thread(threads[i]);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    rounds = strtol(argv[2], NULL, 10);
    sink = syscall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY);
    if (strcmp(argv[1], "instances") == 0)
        take_instances();
    for (long i = 0; strcmp(argv[1], "stacks") == 0 && i < rounds; i++)
        descend(i, PATH_BITS);
    return 0;
}
