#include "output/page/focus.h"

enum { MOST_FINDINGS = 50, LOCKS_IN_TITLE = 3 };

/* What ties a sample to a finding. A kind tries its ties in order, and takes the first that fits.
 */
struct tie {
    enum view view;
    enum { TIE_END, BY_PIN, BY_LOCK, BY_STACK } by;
};

static const struct {
    const char *title;
    struct tie ties[4];
} KINDS[FINDING_KIND_COUNT] = {
    [FINDING_DEADLOCK] = {"Deadlock", {{VIEW_WAITS, BY_LOCK}, {VIEW_BLOCKS, BY_STACK}}},
    [FINDING_POOL_STARVATION] = {"A pool waits for itself", {{VIEW_BLOCKS, BY_STACK}}},
    [FINDING_ABANDONED_LOCK] = {"Abandoned lock", {{VIEW_WAITS, BY_LOCK}}},
    [FINDING_MISUSE] = {"Misuse", {{VIEW_HOLDS, BY_LOCK}}},
    [FINDING_PIN] = {"Blocked under a lock", {{VIEW_PINS, BY_PIN}}},
    [FINDING_CONTENTION] = {"Contention", {{VIEW_BLAME, BY_LOCK}, {VIEW_WAITS, BY_LOCK}}},
    [FINDING_POOL_EXHAUSTED] = {"Every worker was blocked",
                                {{VIEW_PINS, BY_STACK},
                                 {VIEW_WAITS, BY_STACK},
                                 {VIEW_BLOCKS, BY_STACK}}},
    [FINDING_STALL] = {"Threads stalled", {{VIEW_BLOCKS, BY_STACK}}},
    [FINDING_LOCK_STARVATION] = {"A thread starves", {{VIEW_WAITS, BY_LOCK}}},
    [FINDING_SPIN] = {"Spinning", {{VIEW_WAITS, BY_LOCK}, {VIEW_HOLDS, BY_LOCK}}},
    [FINDING_LOCK_ORDER] = {"Lock order that can deadlock", {{VIEW_HOLDS, BY_LOCK}}},
    [FINDING_BLIND_SPOT] = {.title = "Out of sight"},
};

static char *title_of(const struct finding *finding)
{
    const struct pin *pin = finding->pin;
    if (pin && pin->kind == PIN_CARRIER)
        return g_strdup_printf("Carrier pinned in %s()", call_name(pin->call));
    if (pin && pin->lock)
        return g_strdup_printf("%s() under %s", call_name(pin->call), pin->lock->name);
    const char *kind = KINDS[finding->kind].title;
    GString *title = g_string_new(kind ? kind : finding_kind_name(finding->kind));
    for (guint i = 0; i < finding->locks->len && i <= LOCKS_IN_TITLE; i++) {
        const struct lock *lock = finding->locks->pdata[i];
        g_string_append(title, i ? ", " : ": ");
        g_string_append(title, i < LOCKS_IN_TITLE ? lock->name : "…");
    }
    return g_string_free(title, FALSE);
}

static bool is_tied(const struct finding *finding, struct tie tie, const struct sample *sample)
{
    if (tie.by == BY_PIN)
        return sample->row == finding->pin;
    if (tie.by == BY_LOCK)
        return g_ptr_array_find(finding->locks, sample->lock, NULL);
    EACH_VALUE (const struct evidence, evidence, finding->evidence)
        if (evidence->stack == sample->stack)
            return true;
    return false;
}

static void find_samples(struct focus *focus, const struct graph *graph)
{
    for (const struct tie *tie = KINDS[focus->finding->kind].ties; tie->by; tie++) {
        EACH_VALUE (const struct graph_sample, each, graph->views[tie->view])
            if (each->ns && is_tied(focus->finding, *tie, each->sample))
                g_array_append_val(focus->samples, each->sample->index);
        if (focus->samples->len) {
            focus->view = tie->view;
            return;
        }
    }
}

static void clear_focus(void *element)
{
    struct focus *focus = element;
    g_free(focus->title);
    g_array_unref(focus->samples);
}

GArray *focus_list(const struct profile *profile, const struct graph *graph)
{
    GArray *focuses = g_array_new(FALSE, FALSE, sizeof(struct focus));
    g_array_set_clear_func(focuses, clear_focus);
    for (guint i = 0; !graph->comparison && i < MIN(profile->findings->len, MOST_FINDINGS); i++) {
        const struct finding *finding = profile->findings->pdata[i];
        struct focus focus = {finding, title_of(finding), VIEW_COUNT,
                              g_array_new(FALSE, FALSE, sizeof(uint32_t))};
        find_samples(&focus, graph);
        g_array_append_val(focuses, focus);
    }
    return focuses;
}

const struct frame *focus_site(const struct finding *finding, const struct stack *stack)
{
    for (uint32_t i = stack_site_depth(stack); i < stack->depth; i++)
        if (stack->frames[i]->line && strstr(finding->message, stack->frames[i]->text))
            return stack->frames[i];
    return stack_site(stack);
}

enum view focus_first_view(const GArray *focuses, const struct graph *graph)
{
    EACH_VALUE (const struct focus, focus, focuses)
        if (focus->view != VIEW_COUNT)
            return focus->view;
    for (enum view view = 0; view < VIEW_COUNT; view++)
        EACH_VALUE (const struct graph_sample, each, graph->views[view])
            if (each->ns && !each->sample->idle)
                return view;
    return VIEW_PINS;
}
