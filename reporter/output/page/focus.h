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
/* The view that a page opens with. */
enum view focus_first_view(const GArray *focuses, const struct graph *graph);
