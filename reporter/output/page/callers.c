#include "output/page/callers.h"

enum { MOST_CALLERS = 2 };

/* How many frames, from their places outwards, read the same. */
static uint32_t shared_frames(const struct stack *a, const struct stack *b)
{
    uint32_t in_a = stack_site_depth(a), in_b = stack_site_depth(b), shared = 0;
    while (in_a + shared < a->depth && in_b + shared < b->depth &&
           strcmp(a->frames[in_a + shared]->text, b->frames[in_b + shared]->text) == 0)
        shared++;
    return shared;
}

char *telling_callers(const struct stack *stack, const GPtrArray *stacks)
{
    uint32_t site = stack_site_depth(stack), count = 0;
    g_autofree bool *parts_at = g_new0(bool, stack->depth + 1);
    for (guint i = 0; i < stacks->len; i++)
        parts_at[site + shared_frames(stack, stacks->pdata[i])] = true;

    const char *callers[MOST_CALLERS + 1] = {0};
    for (uint32_t i = site + 1; i < stack->depth && count < MOST_CALLERS; i++)
        if (parts_at[i])
            callers[count++] = stack->frames[i]->text;
    return count ? g_strjoinv(" ‹ ", (char **)callers) : NULL;
}
