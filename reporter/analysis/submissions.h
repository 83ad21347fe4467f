/* Which pools a blocked thread has given work to, and so may be waiting for. */
#pragma once

#include "analysis/pools.h"

struct submission {
    const struct thread *thread;
    struct pool *pool;
    const struct stack *stack; /* where it signalled the pool's queue */
};

/* struct submission, in order of thread. Each thread is blocked with no timeout, and was never seen
 * to be woken there by anyone but that pool's workers. */
GArray *submissions_find(struct pools *pools);

struct task_lines {
    const struct frame *submit, *wait;
};

/* The two lines of the innermost function that made both the signal and the wait, and is no part of
 * the worker's loop; both NULL if there is none. */
struct task_lines submission_task_lines(const struct stack *signal, const struct stack *wait,
                                        const struct stack *idle);
