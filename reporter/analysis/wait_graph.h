/* Who waits for whom, as the log last showed each thread. */
#pragma once

#include "analysis/digraph.h"
#include "profile/profile.h"

enum blocker_kind {
    BLOCKER_HOLDER, /* holds the lock that the waiter asks for */
    BLOCKER_WRITER, /* queues for that read-write lock, ahead of the reader that waits */
    BLOCKER_MUTEX,  /* holds the mutex that the waiter needs to leave its condition wait */
    BLOCKER_JOINED,
    BLOCKER_CHILD, /* the only thread of the process that the waiter waits for */
};

struct blocker {
    const struct thread *waiter;
    const struct thread *thread;
    const struct held *held; /* `thread`'s hold, or NULL */
    enum blocker_kind kind;
    /* The waiter cannot go on before `thread` does: it has no timeout, and nobody else lets go of
     * this lock. */
    bool certain;
};

struct wait_graph {
    const struct profile *profile;
    GArray *blockers; /* struct blocker, by waiter */
    uint32_t *first;  /* for each thread index, and one more: where its blockers begin */
    /* Over thread indexes: an arc for each certain blocker that lives, which is its `reason`. */
    struct digraph *certain;
};

typedef struct wait_graph WaitGraph;
struct wait_graph *wait_graph_new(const struct profile *profile);
void wait_graph_free(struct wait_graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WaitGraph, wait_graph_free)

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name takes none */
#define EACH_BLOCKER(item, graph, waiter)                                                    \
    for (const struct blocker *item = wait_graph_blockers(graph, (waiter)->index),           \
                              *item##_end = wait_graph_blockers(graph, (waiter)->index + 1); \
         item < item##_end; item++)
/* NOLINTEND(bugprone-macro-parentheses) */
const struct blocker *wait_graph_blockers(const struct wait_graph *graph, uint32_t thread_index);

/* Lists as the finding's victims all that are stuck behind `causes` (struct thread), and adds their
 * time to its harm. */
void wait_graph_add_victims(const struct wait_graph *graph, const GPtrArray *causes,
                            struct finding *finding);

/* A running process's threads are read one after another, so a call that has only just begun proves
 * nothing about the others. */
enum { SETTLED_NS = 100 * 1000 * 1000 };
bool thread_has_settled(const struct thread *thread);
/* Whether `thread` had ended, alone or with its process, while `observer`'s process went on. */
bool thread_is_gone_for(const struct thread *thread, const struct thread *observer);
/* The set of locks (struct lock) that were seen to be unlocked by a thread that had not taken them.
 * Their holders say nothing about who will let go. */
GHashTable *locks_passed_between_threads(const struct profile *profile);
