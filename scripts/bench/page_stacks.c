/* Pins a lock from as many distinct stacks as its argument says, each about 25 frames deep, on
 * threads that also wait for each other. The page benchmark records it. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

enum { THREADS = 32, LOCKS = 16, CHOICES = 16, VARIED_DEPTH = 5, DEPTH = 20 };

static pthread_mutex_t locks[LOCKS];
static long stacks;

static void descend(uint32_t path, int depth);

#define EACH_STEP(X) \
    X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DEFINE_STEP(number)                                                    \
    __attribute__((noipa)) static void step_##number(uint32_t path, int depth) \
    {                                                                          \
        descend(path, depth);                                                  \
    }
#define NAME_STEP(number) step_##number,
EACH_STEP(DEFINE_STEP)

/* The stacks part early and share nothing after that: the worst case for a tree. */
__attribute__((noipa)) static void descend(uint32_t path, int depth)
{
    static void (*const steps[CHOICES])(uint32_t, int) = {EACH_STEP(NAME_STEP)};
    if (depth < DEPTH / 2) {
        steps[(path >> 4 * (depth % VARIED_DEPTH)) % CHOICES](path, depth + 1);
        return;
    }
    pthread_mutex_t *lock = &locks[path % LOCKS];
    pthread_mutex_lock(lock);
    nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    pthread_mutex_unlock(lock);
}

static void *work(void *first)
{
    for (long path = (intptr_t)first; path < stacks; path += THREADS)
        descend(path, 0);
    return NULL;
}

int main(int argc, char **argv)
{
    stacks = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    pthread_t threads[THREADS];
    for (intptr_t i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, (void *)i))
            abort();
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
