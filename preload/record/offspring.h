/* The threads and programs that a process starts. All are called outside the recorder. */
#pragma once

#include <pthread.h>

#include "record/thread.h"

struct creation {
    struct thread *thread;
    uint64_t time_ns;
    uint32_t stack;
};

struct creation offspring_begin_thread(struct caller caller);
void offspring_end_thread(struct creation creation, const pthread_t *handle);

/* The time to give offspring_spawned. */
uint64_t offspring_begin_spawn(void);
void offspring_spawned(uint64_t time_ns, long pid, const char *path);

/* `path` is relative to `fd`, and may be the host's bad pointer. */
void offspring_begin_exec(int fd, const char *path);
void offspring_fail_exec(void);

void offspring_ended(long pid, int status);
