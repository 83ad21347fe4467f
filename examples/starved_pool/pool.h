/* A fixed pool of workers with an unbounded queue, and tasks that can be waited for. */
#pragma once

#include <err.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct task {
    void (*run)(void);
    struct pool *pool;
    struct task *next;
    bool done;
    pthread_cond_t finished;
};

struct pool {
    const char *name;
    pthread_mutex_t lock;
    pthread_cond_t not_empty;
    struct task *first, *last;
};

static struct task *pool_next_task(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (!pool->first)
        pthread_cond_wait(&pool->not_empty, &pool->lock);
    struct task *task = pool->first;
    pool->first = task->next;
    pthread_mutex_unlock(&pool->lock);
    return task;
}

static void *pool_work(void *argument)
{
    struct pool *pool = argument;
    pthread_setname_np(pthread_self(), pool->name);
    for (;;) {
        struct task *task = pool_next_task(pool);
        task->run();
        pthread_mutex_lock(&pool->lock);
        task->done = true;
        pthread_cond_signal(&task->finished);
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

static void pool_start(struct pool *pool, const char *name, int workers)
{
    *pool = (struct pool){.name = name};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->not_empty, NULL);
    for (int i = 0; i < workers; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, pool_work, pool))
            errx(1, "cannot start a worker");
    }
}

static struct task *pool_submit(struct pool *pool, void (*run)(void))
{
    struct task *task = malloc(sizeof *task);
    if (!task)
        err(1, "cannot make a task");
    *task = (struct task){.run = run, .pool = pool, .finished = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&pool->lock);
    *(pool->first ? &pool->last->next : &pool->first) = task;
    pool->last = task;
    pthread_cond_signal(&pool->not_empty);
    pthread_mutex_unlock(&pool->lock);
    return task;
}

static void task_join(struct task *task)
{
    pthread_mutex_lock(&task->pool->lock);
    while (!task->done)
        pthread_cond_wait(&task->finished, &task->pool->lock);
    pthread_mutex_unlock(&task->pool->lock);
    pthread_cond_destroy(&task->finished);
    free(task);
}
