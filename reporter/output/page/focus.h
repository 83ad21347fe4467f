/* The findings that a page lists, and the part of the flame graph that shows each. */
#pragma once

#include "output/page/graph.h"

struct focus {
    const struct finding *finding;
    char *title;
    enum view view;  /* VIEW_COUNT if no sample shows it */
    GArray *samples; /* uint32_t: positions in that view */
};

/* Of struct focus, for the worst findings. */
GArray *focus_list(const struct profile *profile, const struct graph *graph);
/* The frame of one of the finding's stacks to show: the one that its sentence names, which may be
 * further out than the stack's site, past a pool's own functions. NULL at depth 0. */
const struct frame *focus_site(const struct finding *finding, const struct stack *stack);
/* The view that a page opens with. */
enum view focus_first_view(const GArray *focuses, const struct graph *graph);
