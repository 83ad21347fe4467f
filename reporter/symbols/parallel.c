#include "symbols/parallel.h"

#include <glib.h>

struct job {
    size_t tasks;
    parallel_task *run;
    void *context;
    int next_task, next_worker;
};

size_t parallel_workers(size_t tasks)
{
    return MIN(MIN(tasks, g_get_num_processors()), PARALLEL_MAX_WORKERS);
}

static void take_tasks(struct job *job, size_t worker)
{
    for (size_t task; (task = g_atomic_int_add(&job->next_task, 1)) < job->tasks;)
        job->run(job->context, task, worker);
}

static void *help(void *data)
{
    struct job *job = data;
    take_tasks(job, g_atomic_int_add(&job->next_worker, 1));
    return NULL;
}

void parallel_run(size_t tasks, parallel_task *run, void *context)
{
    struct job job = {tasks, run, context, .next_worker = 1};
    /* Where a container allows no more threads, the others take that one's share. */
    GThread *helpers[PARALLEL_MAX_WORKERS] = {0};
    for (size_t i = 1; i < parallel_workers(tasks); i++)
        helpers[i] = g_thread_try_new("symbols", help, &job, NULL);
    take_tasks(&job, 0);
    for (size_t i = 1; i < PARALLEL_MAX_WORKERS; i++)
        g_clear_pointer(&helpers[i], g_thread_join);
}
