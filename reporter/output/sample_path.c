#include "output/sample_path.h"

static void add_step(GArray *steps, enum step_kind kind, const struct frame *frame)
{
    struct step step = {kind, frame};
    g_array_append_val(steps, step);
}

/* A hot lock's `acquired_at` is one frame, which may have returned. Then none is known to be. */
static uint32_t frames_under_lock(const struct sample *sample)
{
    if (!sample->lock || !sample->acquired_at)
        return 0;
    uint32_t shared = stack_shared_depth(sample->stack, sample->acquired_at);
    return shared ? sample->stack->depth - shared : 0;
}

void sample_path(const struct sample *sample, GArray *steps)
{
    const struct stack *stack = sample->stack;
    bool blocked = sample->call != CALL_NONE && (sample->row || sample->acquired_at);
    /* A holder's stack ends in the wrappers that let go, which say nothing of what it did. */
    uint32_t innermost = sample->acquired_at && !blocked ? stack_site_depth(stack) : 0;
    uint32_t under_lock = MAX(frames_under_lock(sample), innermost);

    g_array_set_size(steps, 0);
    for (uint32_t i = stack->depth; i > under_lock; i--)
        add_step(steps, STEP_FUNCTION, stack->frames[i - 1]);
    if (sample->lock)
        add_step(steps, STEP_LOCK, NULL);
    for (uint32_t i = under_lock; i > innermost; i--)
        add_step(steps, STEP_UNDER_LOCK, stack->frames[i - 1]);
    if (blocked)
        add_step(steps, STEP_CALL, NULL);
}

char *step_export_name(const struct sample *sample, const struct step *step)
{
    if (step->kind == STEP_LOCK)
        return g_strconcat(sample->lock->name, " [lock]", NULL);
    return g_strdup(step->frame ? step->frame->name : call_name(sample->call));
}
