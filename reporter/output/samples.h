/* A profile as weighted stacks, for the page and the exports. A view's samples add up to the
 * totals of the rows. */
#pragma once

#include "profile/profile.h"

enum view { VIEW_PINS, VIEW_WAITS, VIEW_BLAME, VIEW_HOLDS, VIEW_BLOCKS, VIEW_COUNT };

const char *view_name(enum view view);

struct sample {
    const struct stack *stack;
    const struct stack *acquired_at; /* NULL unless part of `stack` can run under `lock` */
    const struct lock *lock;         /* or NULL */
    const struct thread *thread;     /* NULL for what is known only as a total */
    const char *peer;                /* or NULL */
    const void *row;                 /* the pin or block, in those views */
    enum call call;                  /* or CALL_NONE */
    bool idle;

    uint32_t index; /* in `list` */
    uint64_t count;
    uint64_t ns;
};

/* An event, or the part of one that went into a sample. */
struct occurrence {
    uint64_t start_ns;
    uint64_t duration_ns;
    uint64_t ns;
    uint64_t count;
    const struct delay_event *delay; /* in the blame view */
};

typedef void (*occurrence_visitor)(void *context, const struct sample *sample,
                                   const struct occurrence *occurrence);

typedef struct samples {
    GPtrArray *list; /* struct sample */
    GHashTable *known;
} Samples;

/* From the events, so with threads. `visit` may be NULL. */
struct samples *samples_of_events(const struct profile *profile, enum view view,
                                  occurrence_visitor visit, void *context);
/* From the rows alone, which a saved report has too. */
struct samples *samples_of_rows(const struct profile *profile, enum view view);
/* The sample of the waits view that a delay is part of, or NULL. */
const struct sample *samples_find_delayed(const struct samples *waits,
                                          const struct delay_event *delay);
void samples_free(struct samples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Samples, samples_free)
