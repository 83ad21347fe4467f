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
