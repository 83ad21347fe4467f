/* usage: workloads NAME
 * For each line on stdin it runs one short burst of the workload and prints the nanoseconds for one
 * operation. Every burst runs about 25 frames deep, in a process that has had a second thread. */
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { DEPTH = 21, STRIPES = 8192, FIGHTERS = 4, CROWD = 200 };

typedef void workload(long count);

static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
static volatile uint64_t shared;

static __attribute__((noinline)) void descend(int depth, workload *run, long count)
{
    if (depth)
        descend(depth - 1, run, count);
    else
        run(count);
    __asm__ volatile("" ::: "memory"); /* keeps the frame */
}

struct job {
    workload *run;
    long count;
};

static void *run_job(void *argument)
{
    const struct job *job = argument;
    descend(DEPTH, job->run, job->count);
    return NULL;
}

static void run_threads(int threads, workload *run, long count)
{
    pthread_t handles[CROWD];
    struct job job = {run, count / threads};
    for (int i = 0; i < threads; i++)
        pthread_create(&handles[i], NULL, run_job, &job);
    for (int i = 0; i < threads; i++)
        pthread_join(handles[i], NULL);
}

static inline void touch(pthread_mutex_t *mutex)
{
    pthread_mutex_lock(mutex);
    shared++;
    pthread_mutex_unlock(mutex);
}

static void mutex(long count)
{
    while (count--)
        touch(&outer);
}

static void nested(long count)
{
    while (count--) {
        pthread_mutex_lock(&outer);
        touch(&inner);
        pthread_mutex_unlock(&outer);
    }
}

static void read_lock(long count)
{
    static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    while (count--) {
        pthread_rwlock_rdlock(&lock);
        (void)shared;
        pthread_rwlock_unlock(&lock);
    }
}

static void touch_stripes(pthread_mutex_t *stripes, long count)
{
    for (uint32_t key = 1; count--; key = key * 1664525 + 1013904223)
        touch(&stripes[(key >> 16) % STRIPES]);
}

static void striped(long count)
{
    static pthread_mutex_t *stripes;
    if (!stripes) {
        stripes = calloc(STRIPES, sizeof *stripes);
        for (int i = 0; i < STRIPES; i++)
            pthread_mutex_init(&stripes[i], NULL);
    }
    touch_stripes(stripes, count);
}

static void global_stripes(long count)
{
    static pthread_mutex_t stripes[STRIPES];
    touch_stripes(stripes, count);
}

static void short_lived(long count)
{
    while (count--) {
        pthread_mutex_t *lock = malloc(sizeof *lock);
        pthread_mutex_init(lock, NULL);
        touch(lock);
        pthread_mutex_destroy(lock);
        free(lock);
    }
}

static void try_lock(long count)
{
    while (count--) {
        if (pthread_mutex_trylock(&outer) == 0)
            pthread_mutex_unlock(&outer);
    }
}

static void recursive(long count)
{
    static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    while (count--) {
        pthread_mutex_lock(&lock);
        touch(&lock);
        pthread_mutex_unlock(&lock);
    }
}

static void timed_lock(long count)
{
    struct timespec long_ago = {0};
    while (count--) {
        if (pthread_mutex_timedlock(&outer, &long_ago) == 0)
            pthread_mutex_unlock(&outer);
    }
}

static void robust(long count)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_t lock;
    pthread_mutex_init(&lock, &attributes);
    while (count--)
        touch(&lock);
    pthread_mutex_destroy(&lock);
}

static void signal_nobody(long count)
{
    static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
    while (count--) {
        touch(&outer);
        pthread_cond_signal(&changed);
    }
}

static void semaphore(long count)
{
    sem_t tokens;
    sem_init(&tokens, 0, 0);
    while (count--) {
        sem_post(&tokens);
        sem_wait(&tokens);
    }
}

static int work_steps; /* of about 1.7 ns */

static uint64_t work(uint64_t value)
{
    for (int i = 0; i < work_steps; i++)
        value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9 + 1;
    return value;
}

static void fight(long count)
{
    for (uint64_t own = 1; count--; own = work(own)) {
        pthread_mutex_lock(&outer);
        shared = work(shared + own);
        pthread_mutex_unlock(&outer);
    }
}

static void contended(long count)
{
    work_steps = 180;
    run_threads(FIGHTERS, fight, count);
}

static void contended_short(long count)
{
    work_steps = 60;
    run_threads(FIGHTERS, fight, count);
}

static void contended_empty(long count)
{
    run_threads(FIGHTERS, mutex, count);
}

static void take_turns(long count)
{
    static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
    static volatile int players, turn;
    pthread_mutex_lock(&outer);
    int own = players++ % 2;
    while (count--) {
        while (turn != own)
            pthread_cond_wait(&changed, &outer);
        turn = !own;
        pthread_cond_signal(&changed);
    }
    pthread_mutex_unlock(&outer);
}

static void ping_pong(long count)
{
    run_threads(2, take_turns, count);
}

static void exchange(long count, bool locked)
{
    static int ends[2];
    if (!ends[0] && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        abort();
    for (char byte = 0; count--;) {
        if (locked)
            pthread_mutex_lock(&outer);
        if (send(ends[0], &byte, 1, 0) != 1 || recv(ends[1], &byte, 1, 0) != 1)
            abort();
        if (locked)
            pthread_mutex_unlock(&outer);
    }
}

static void sockets(long count)
{
    exchange(count, false);
}

static void locked_sockets(long count)
{
    exchange(count, true);
}

static void threads(long count)
{
    while (count--)
        run_threads(1, mutex, 0);
}

static void locking_threads(long count)
{
    while (count--)
        run_threads(1, mutex, 1);
}

/* Each thread blocks from many stacks, often enough to fill its buffer and its tallies. */
static void nap(long count)
{
    (void)count;
    pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&own);
    usleep(100);
    pthread_mutex_unlock(&own);
}

static void mingle(long count)
{
    while (count--) {
        descend(count % 32, semaphore, 20);
        descend(count % 32, nap, 1);
    }
}

static void crowd(long count)
{
    run_threads(CROWD, mingle, count);
}

/* Each burst but the crowd's takes 10 to 70 ms without a profiler. */
static const struct {
    const char *name;
    struct job job;
} WORKLOADS[] = {
    {"mutex", {mutex, 1000000}},
    {"nested", {nested, 500000}},
    {"read-lock", {read_lock, 1000000}},
    {"striped", {striped, 1000000}},
    {"global-stripes", {global_stripes, 1000000}},
    {"short-lived", {short_lived, 400000}},
    {"trylock", {try_lock, 1000000}},
    {"recursive", {recursive, 500000}},
    {"timedlock", {timed_lock, 1000000}},
    {"robust", {robust, 500000}},
    {"signal", {signal_nobody, 1000000}},
    {"semaphore", {semaphore, 500000}},
    {"contended", {contended, 100000}},
    {"contended-short", {contended_short, 200000}},
    {"contended-empty", {contended_empty, 2000000}},
    {"ping-pong", {ping_pong, 2000}},
    {"socket", {sockets, 8000}},
    {"locked-socket", {locked_sockets, 8000}},
    {"threads", {threads, 300}},
    {"locking-threads", {locking_threads, 300}},
    {"crowd", {crowd, 300000}},
};

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char **argv)
{
    struct job job = {0};
    for (size_t i = 0; argc == 2 && i < sizeof WORKLOADS / sizeof *WORKLOADS; i++) {
        if (strcmp(argv[1], WORKLOADS[i].name) == 0)
            job = WORKLOADS[i].job;
    }
    if (!job.run) {
        fprintf(stderr, "workloads: no such workload; scripts/bench/overhead.sh lists them\n");
        return 2;
    }
    threads(1); /* glibc skips its atomic instructions until a thread has been made */
    for (char line[16]; fgets(line, sizeof line, stdin);) {
        double start_ns = now_ns();
        run_job(&job);
        printf("%.3f\n", (now_ns() - start_ns) / (double)job.count);
        fflush(stdout);
    }
    return 0;
}
