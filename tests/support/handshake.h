/* For the C and C++ programs that tests profile: ways to force an interleaving. They make their
 * system calls through syscall(), so they leave no waits, blocks or pins in the recording. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Like assert, but always evaluated, and it shows errno. */
#define CHECK(condition)                                                                  \
    ((condition) ? (void)0                                                                \
                 : (fprintf(stderr, "%s:%d: failed: %s (errno %d)\n", __FILE__, __LINE__, \
                            #condition, errno),                                           \
                    _exit(99)))

/* A function that keeps its own frame and name. */
#ifdef __clang__
#define NOINLINE __attribute__((noinline))
#else
#define NOINLINE __attribute__((noipa))
#endif
#define UNUSED __attribute__((unused))

static inline uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* The time `ms` from now on `clock`, for timed calls. */
static inline struct timespec deadline_in_ms(clockid_t clock, long ms)
{
    struct timespec time;
    clock_gettime(clock, &time);
    long ns = time.tv_nsec + ms * 1000000;
    time.tv_sec += ns / 1000000000;
    time.tv_nsec = ns % 1000000000;
    return time;
}

static inline void unseen_sleep_us(long us)
{
    struct timespec left = {us / 1000000, us % 1000000 * 1000};
    while (syscall(SYS_nanosleep, &left, &left) != 0 && errno == EINTR) {
    }
}

static inline void burn_cpu_us(long us)
{
    for (uint64_t end_ns = now_ns() + (uint64_t)us * 1000; now_ns() < end_ns;) {
    }
}

/* A step is an int that starts at 0 and only grows. */
static inline void step_advance(int *step)
{
    __atomic_add_fetch(step, 1, __ATOMIC_SEQ_CST);
}

static inline void step_await(const int *step, int least)
{
    while (__atomic_load_n(step, __ATOMIC_SEQ_CST) < least)
        unseen_sleep_us(50);
}

/* Stores the caller's thread id for await_asleep. Call it just before the call that will sleep. */
static inline void announce_tid(pid_t *tid)
{
    __atomic_store_n(tid, gettid(), __ATOMIC_SEQ_CST);
}

/* Whether a thread, of this process or another, sleeps in the kernel. */
static inline bool is_asleep(pid_t tid)
{
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/task/%d/stat", tid, tid);
    long fd = syscall(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
    CHECK(fd >= 0);
    long size = syscall(SYS_read, fd, text, sizeof text - 1);
    syscall(SYS_close, fd);
    text[size > 0 ? size : 0] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end && name_end[2] == 'S';
}

/* Waits until a thread has announced itself in `*tid` and sleeps in the kernel. */
static inline void await_asleep(const pid_t *tid)
{
    step_await(tid, 1);
    while (!is_asleep(*tid))
        unseen_sleep_us(50);
}

/* Prints a line at once, for process_wait_for_line. */
static inline void say(const char *line)
{
    char text[256];
    snprintf(text, sizeof text, "%.254s\n", line);
    syscall(SYS_write, STDOUT_FILENO, text, strlen(text));
}

/* Waits for a line from process_send, or for the end of the input. */
static inline void await_input(void)
{
    for (char byte = 0; byte != '\n' && syscall(SYS_read, STDIN_FILENO, &byte, 1) == 1;) {
    }
}

static inline pthread_t start_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

static inline void *join_thread(pthread_t thread)
{
    void *result = NULL;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}
