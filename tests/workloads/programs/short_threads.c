/* 2,000 short threads, four at a time, take 16 locks 3 million times in all. */
#include "support/handshake.h"

enum { THREADS = 2000, AT_ONCE = 4, TAKES = 1500, STRIPES = 16 };

static struct {
    pthread_mutex_t lock;
    long count;
} * stripes;

static void *work(void *argument)
{
    for (uintptr_t i = 0; i < TAKES; i++) {
        uintptr_t stripe = (i * 7 + (uintptr_t)argument) % STRIPES;
        pthread_mutex_lock(&stripes[stripe].lock);
        stripes[stripe].count++;
        pthread_mutex_unlock(&stripes[stripe].lock);
    }
    return NULL;
}

static NOINLINE void make_stripes(void)
{
    stripes = calloc(STRIPES, sizeof *stripes);
    CHECK(stripes);
    for (int i = 0; i < STRIPES; i++)
        pthread_mutex_init(&stripes[i].lock, NULL);
}

int main(void)
{
    make_stripes();
    for (uintptr_t first = 0; first < THREADS; first += AT_ONCE) {
        pthread_t threads[AT_ONCE];
        for (uintptr_t i = 0; i < AT_ONCE; i++)
            threads[i] = start_thread(work, (void *)(first + i));
        for (int i = 0; i < AT_ONCE; i++)
            join_thread(threads[i]);
    }
    return 0;
}
