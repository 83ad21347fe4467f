/* Spreads independent tasks over the processors. */
#pragma once

#include <stddef.h>

enum { PARALLEL_MAX_WORKERS = 8 };

/* `worker` tells the threads apart: it is below parallel_workers, and 0 for the calling one. */
typedef void parallel_task(void *context, size_t task, size_t worker);

size_t parallel_workers(size_t tasks);
/* Begins the tasks in order, and returns when all are done. */
void parallel_run(size_t tasks, parallel_task *run, void *context);
