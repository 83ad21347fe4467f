/* Usage: reporter_workload SHAPE SIZE
 * Makes a log with SIZE of one thing, for reporter.sh to read. */
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEPS_FRAME __attribute__((noinline))

enum { THREADS = 4, CROWD = 200, MOST_LOCKS = 50000, PATH_BITS = 20 };

pthread_mutex_t locks[MOST_LOCKS];
static long size;

static KEEPS_FRAME void hold(pthread_mutex_t *lock)
{
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
}

static KEEPS_FRAME void pin(void)
{
    pthread_mutex_lock(&locks[0]);
    usleep(1);
    pthread_mutex_unlock(&locks[0]);
}

static void in_threads(void *(*work)(void *), intptr_t count)
{
    pthread_t threads[CROWD];
    for (intptr_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, work, (void *)i);
    for (intptr_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *hold_own_locks(void *thread)
{
    for (long i = 0; i < size / THREADS; i++)
        hold(&locks[(intptr_t)thread * 64 + i % 8]);
    return NULL;
}

static void make_holds(void)
{
    in_threads(hold_own_locks, THREADS);
}

static void *pin_often(void *unused)
{
    for (long i = 0; i < size / THREADS; i++)
        pin();
    return unused;
}

static void make_pins(void)
{
    in_threads(pin_often, THREADS);
}

static void *pin_in_crowd(void *unused)
{
    for (long i = 0; i < size / CROWD; i++) {
        pin();
        usleep(100);
    }
    return unused;
}

static void make_crowd(void)
{
    in_threads(pin_in_crowd, CROWD);
}

static void *take_turns(void *thread)
{
    static sem_t turns[2];
    intptr_t own = (intptr_t)thread;
    for (long i = 0; i < size / 2; i++) {
        sem_post(&turns[!own]);
        sem_wait(&turns[own]);
    }
    return NULL;
}

static void make_blocks(void)
{
    in_threads(take_turns, 2);
}

/* Each value of `path` is another chain of these two. */
static void go_right(long path, int bits);

static KEEPS_FRAME void go_left(long path, int bits)
{
    bits ? (path & 1 ? go_right : go_left)(path >> 1, bits - 1) : pin();
}

static KEEPS_FRAME void go_right(long path, int bits)
{
    bits ? (path & 1 ? go_left : go_right)(path >> 1, bits - 1) : pin();
}

static void make_stacks(void)
{
    for (long i = 0; i < size; i++)
        go_left(i, PATH_BITS);
}

static void make_locks(void)
{
    for (long i = 0; i < size; i++)
        hold(&locks[i % MOST_LOCKS]);
}

static void *hold_once(void *unused)
{
    hold(&locks[0]);
    return unused;
}

static void make_threads(void)
{
    for (long i = 0; i < size / THREADS; i++)
        in_threads(hold_once, THREADS);
}

static void make_processes(void)
{
    for (long i = 1; i < size; i++) {
        if (fork() == 0) {
            execl("/proc/self/exe", "reporter_workload", "pins", "8", NULL);
            _exit(1);
        }
        wait(NULL);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*make)(void);
    } shapes[] = {{"holds", make_holds},         {"pins", make_pins},   {"blocks", make_blocks},
                  {"stacks", make_stacks},       {"locks", make_locks}, {"threads", make_threads},
                  {"processes", make_processes}, {"crowd", make_crowd}};
    for (size_t i = 0; argc == 3 && i < sizeof shapes / sizeof *shapes; i++) {
        if (strcmp(argv[1], shapes[i].name) == 0) {
            size = strtol(argv[2], NULL, 10);
            shapes[i].make();
            return 0;
        }
    }
    fputs("usage: reporter_workload SHAPE SIZE\n", stderr);
    return 2;
}
