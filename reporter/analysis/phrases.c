#include "analysis/phrases.h"

#include <string.h>

#include "profile/words.h"

enum { PLENTY_OF_EVIDENCE = 32 };

const char *phrase_thread(struct profile *profile, const struct thread *thread)
{
    return profile_printf(profile, "%s (%u)", *thread->name ? thread->name : "thread", thread->tid);
}

const char *phrase_site_and_caller(struct profile *profile, const struct stack *stack)
{
    for (uint32_t i = stack_site_depth(stack) + 1; i < stack->depth; i++)
        if (!stack->frames[i]->runtime && !stack->frames[i]->wrapper)
            return profile_printf(profile, "%s, called from %s", stack_site_text(stack),
                                  stack->frames[i]->text);
    return stack_site_text(stack);
}

const char *phrase_victims(struct profile *profile, const struct finding *finding,
                           const char *cause)
{
    if (finding->victims->len == 0)
        return "";
    return profile_printf(profile, "; %s stuck behind %s",
                          COUNTED(finding->victims->len, "more thread is", "more threads are"),
                          cause);
}

const char *phrase_order_fix(struct profile *profile, const struct lock *held,
                             const struct lock *wanted, const struct stack *stack)
{
    if (held == wanted)
        return profile_printf(
            profile,
            "Take these locks in one fixed order in %s, such as by id or address, "
            "whichever way round the caller names them.",
            stack_site_text(stack));
    return profile_printf(
        profile,
        "Take these locks in one order everywhere: for example, change %s to take "
        "%s before %s. Or release the first before asking for the second.",
        stack_site_text(stack), wanted->name, held->name);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *id_of_set(struct profile *profile, enum finding_kind kind, GPtrArray *parts)
{
    g_ptr_array_sort(parts, compare_strings);
    g_autoptr(GString) joined = g_string_new(NULL);
    for (guint i = 0; i < parts->len; i++)
        if (i == 0 || strcmp(parts->pdata[i], parts->pdata[i - 1]) != 0)
            g_string_append_c(g_string_append(joined, parts->pdata[i]), '\n');
    return profile_id(profile, finding_kind_name(kind), joined->str, NULL);
}

void add_new_evidence(struct finding *finding, const char *label, const struct stack *stack)
{
    if (finding->evidence->len >= PLENTY_OF_EVIDENCE)
        return;
    EACH_VALUE (const struct evidence, evidence, finding->evidence)
        if (evidence->stack == stack)
            return;
    finding_add_evidence(finding, label, stack);
}
