/* What surrounds both tables: threads that update sessions at random. */
#pragma once

#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum { MAX_THREADS = 4, UPDATES = 200000, SESSIONS = 4096, DIGEST_ROUNDS = 4000 };

/* Each table has its own. */
static void update_session(unsigned session, uint64_t event);

static uint64_t scramble(uint64_t value)
{
    return value * UINT64_C(6364136223846793005) + (value >> 29) + 1;
}

/* A few microseconds of computing, which needs the session's present state. */
static uint64_t digest(uint64_t state, uint64_t event)
{
    for (int round = 0; round < DIGEST_ROUNDS; round++)
        state = scramble(state ^ event);
    return state;
}

/* No more than there are cores: a thread that loses its core keeps its lock. */
static unsigned count_threads(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0 && CPU_COUNT(&cores) < MAX_THREADS)
        return 2;
    return MAX_THREADS;
}

static void *handle_events(void *seed)
{
    pthread_setname_np(pthread_self(), "handler");
    uint64_t event = (uintptr_t)seed;
    for (unsigned left = UPDATES / count_threads(); left > 0; left--) {
        event = scramble(event);
        update_session((event >> 40) % SESSIONS, event);
    }
    return NULL;
}

static int run_load(void)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    pthread_t threads[MAX_THREADS];
    unsigned count = count_threads();
    for (uintptr_t i = 0; i < count; i++) {
        if (pthread_create(&threads[i], NULL, handle_events, (void *)i))
            errx(1, "cannot start a thread");
    }
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%d updates in %.2f s\n", UPDATES,
           end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9);
    return 0;
}
