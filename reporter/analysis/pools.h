/* Thread pools, found from behaviour: the threads that sleep on one object from one chain of
 * functions. Any such group is listed here; each detector asks for the further proof it needs. */
#pragma once

#include "profile/profile.h"

struct pool {
    uint32_t index; /* in pools->all */
    const struct process *process;
    uint64_t queue;              /* the condition, semaphore or futex */
    const struct stack *idle_at; /* where the workers sleep on it */
    const char *chain;           /* of `idle_at` */
    enum call call;
    bool declared;            /* the runtime named its workers: see thread->queue */
    bool presumed;            /* nobody has slept on the queue, so `idle_at` is unknown */
    GPtrArray *workers;       /* struct thread, ended ones too */
    struct pool *same_queue;  /* the next group that sleeps on this object, from elsewhere */
    GPtrArray *maybe_workers; /* NULL until pool_add_late_workers */
};

struct pools {
    struct profile *profile;
    GPtrArray *all;
    GHashTable *by_queue;
    GPtrArray **of_thread; /* by thread index: its pools, or NULL */
};

typedef struct pools Pools;
struct pools *pools_find(struct profile *profile);
void pools_free(struct pools *pools);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pools, pools_free)

/* The first group that sleeps on `queue`, or NULL; the others follow by `same_queue`. */
struct pool *pools_on(const struct pools *pools, const struct process *process, uint64_t queue);
bool pool_has_worker(const struct pools *pools, const struct pool *pool,
                     const struct thread *thread);

/* Two pools can share one worker function. */
bool pools_share_loop(const struct pool *a, const struct pool *b);
/* Whether the same lines of the program started both. The runtime's frames can differ, as when a
 * vector of threads grows. */
bool threads_started_alike(const struct thread *a, const struct thread *b);

/* A worker that always found work waiting never slept on the queue. Adds those that were started
 * like the others to `workers`, and any other thread that may run the same loop to `maybe_workers`.
 * `task` is the stack of a worker at work. Takes time for each thread of the process, once. */
void pool_add_late_workers(struct pools *pools, struct pool *pool, const struct stack *task);

/* Whether the object is the inside of a lock, as an interpreter's global lock is a condition. */
bool pool_is_a_lock(const struct pool *pool);

/* `the pool "orders"`, or "the pool started in main (app.c:40)". Tells it from `other`, which may
 * be NULL. */
const char *pool_phrase(struct profile *profile, const struct pool *pool, const struct pool *other);

/* Whether a thread's first block was on a work queue. A worker whose first task never ends has not
 * been seen to loop, but work is handed to one thread at a time, where a start gate opens for all.
 */
bool block_was_handed_work(const struct block_event *block);
