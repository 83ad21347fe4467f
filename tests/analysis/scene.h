/* Builds profiles by hand, so that every expected figure is exact. Times are in milliseconds, and
 * stacks are function names, innermost first: "ask;post;main". Add events in any order. */
#pragma once

#include <criterion/criterion.h>

#include "profile/profile.h"

#define MS(ms) ((uint64_t)(ms)*1000000)
#define assert_ms(ns, ms) \
    cr_assert((ns) == MS(ms), "%s is %.6f ms, not %d", #ns, (double)(ns) / 1e6, (int)(ms))

extern struct profile *scene;

/* One process that runs for a second, with threads 0 to 15. */
void scene_start(void);
void scene_analyse(void);

struct thread *thread(int number);
struct lock *lock(const char *name);
const struct stack *stack(const char *functions);

/* What these return is good until the next event of its kind is added. */
struct wait_event *waits(int who, const char *name, int from, int to);
struct hold_event *holds(int who, const char *name, int from, int to, const char *where);
struct block_event *blocks(int who, enum call call, int from, int to, const char *where);
/* Adds a lock to those held across the block. */
struct block_event *under(struct block_event *block, const char *name, uint64_t mark);
struct block_event *woken_by(struct block_event *block, int who, const char *where);

const struct holder *holder(const char *name, const char *where);
const struct block *block_row(enum call call, const char *where);
/* The first of its kind, or NULL. */
const struct finding *finding(enum finding_kind kind);
