/* Finds the places where a condition, semaphore or futex serves as a lock: Rust's Mutex, a
 * connection pool, a semaphore that starts at 1. A thread that sleeps there has work to do. */
#pragma once

#include "analysis/pair_map.h"
#include "profile/profile.h"

/* Whether another thread ends such a call by a signal, post or wake. */
bool call_awaits_waker(enum call call);
/* Whether the frames around the call belong to a lock, by their names. */
bool stack_names_lock(const struct stack *stack);

struct pair_map *sleep_locks_find(struct profile *profile);
bool sleep_locks_include(const struct pair_map *locks, struct profile *profile,
                         const struct block_event *block);
