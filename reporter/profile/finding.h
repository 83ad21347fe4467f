/* A finding: a cause in one sentence, its evidence and a fix. */
#pragma once

#include "profile/rows.h"

struct profile;

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

/* Findings of equal severity and harm are listed in this order. */
#define FINDING_KINDS(X)                                    \
    X(DEADLOCK, "deadlock", SEVERITY_ERROR)                 \
    X(POOL_STARVATION, "pool-starvation", SEVERITY_ERROR)   \
    X(ABANDONED_LOCK, "abandoned-lock", SEVERITY_ERROR)     \
    X(MISUSE, "misuse", SEVERITY_ERROR)                     \
    X(PIN, "pin", SEVERITY_WARNING)                         \
    X(CONTENTION, "contention", SEVERITY_WARNING)           \
    X(POOL_EXHAUSTED, "pool-exhausted", SEVERITY_WARNING)   \
    X(STALL, "stall", SEVERITY_WARNING)                     \
    X(LOCK_STARVATION, "lock-starvation", SEVERITY_WARNING) \
    X(SPIN, "spin", SEVERITY_WARNING)                       \
    X(LOCK_ORDER, "lock-order", SEVERITY_WARNING)           \
    X(BLIND_SPOT, "blind-spot", SEVERITY_NOTE)

enum finding_kind {
#define FINDING_CONSTANT(constant, name, severity) FINDING_##constant,
    FINDING_KINDS(FINDING_CONSTANT)
#undef FINDING_CONSTANT
        FINDING_KIND_COUNT
};

struct evidence {
    const char *label; /* "blocked in recv", "worker (4122) waits for order_lock" */
    const struct stack *stack;
};

enum node_kind { NODE_THREAD, NODE_LOCK, NODE_POOL, NODE_WORK };

/* The wait-for graph of a diagram. */
struct graph_node {
    enum node_kind kind;
    const char *label;
    const char *detail; /* a second line, or NULL */
    bool victim;        /* stuck behind the cause, not part of it */
};

struct graph_edge {
    uint32_t from; /* indexes of nodes */
    uint32_t to;
    const char *label;         /* "waits for", "held by" */
    const struct stack *stack; /* where, or NULL */
};

/* Its strings belong to the profile: make them with profile_printf. */
struct finding {
    const char *id;
    enum finding_kind kind;
    enum severity severity; /* the kind's, unless the detector changes it */
    const char *message;
    const char *fix;
    uint64_t harm_ns;      /* thread time lost; ranks findings of one severity */
    bool hides_pins;       /* a blind spot where a whole program ran unrecorded: `check` minds it */
    const struct pin *pin; /* of a `pin` finding, which has the same id */
    GPtrArray *locks;      /* struct lock */
    GPtrArray *threads;    /* struct thread */
    GPtrArray *victims;    /* struct thread: stuck behind `threads`, but no part of the cause */
    GArray *evidence;      /* struct evidence; the JSON's "stacks" */
    GArray *nodes;         /* struct graph_node; empty without a diagram */
    GArray *edges;         /* struct graph_edge */
};

/* Adds an empty finding to the profile. `id` is from profile_id. Of findings with one id, the
 * analysis keeps the most harmful: 500 processes with the same fault give one. */
struct finding *finding_add(struct profile *profile, enum finding_kind kind, const char *id);
/* These two ignore NULL, and what is listed already. */
void finding_add_lock(struct finding *finding, const struct lock *lock);
void finding_add_thread(struct finding *finding, const struct thread *thread);
/* Also adds its time in its present call to the harm. Ignores one that is listed in any way. */
void finding_add_victim(struct finding *finding, const struct thread *thread);
/* Ignores a stack of depth 0. */
void finding_add_evidence(struct finding *finding, const char *label, const struct stack *stack);
/* Returns its index. */
uint32_t finding_add_node(struct finding *finding, struct graph_node node);
void finding_add_edge(struct finding *finding, struct graph_edge edge);
void finding_free(struct finding *finding);

/* Whether it says that its threads and victims will never go on. */
bool finding_is_hang(const struct finding *finding);

const char *finding_kind_name(enum finding_kind kind);
const char *severity_name(enum severity severity);
