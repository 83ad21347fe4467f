#include "analysis/caveats.h"

#include "profile/words.h"

#define NOTE(notes, profile, ...) \
    g_ptr_array_add(notes, (void *)profile_printf(profile, __VA_ARGS__))

bool caveats_filters_differ(const struct profile *before, const struct profile *after)
{
    const struct filters *one = &before->filters;
    const struct filters *other = &after->filters;
    return g_strcmp0(one->lock, other->lock) || g_strcmp0(one->thread, other->thread) ||
           !one->pid != !other->pid || one->from_ns != other->from_ns || one->to_ns != other->to_ns;
}

void caveats_of_run(GPtrArray *notes, struct profile *profile)
{
    unsigned running = 0;
    EACH_POINTER (const struct process, process, profile->processes)
        running += process->selected && process->state == PROCESS_RUNNING;
    if (running)
        NOTE(notes, profile, "%s still running, so this covers only what has happened so far.",
             COUNTED(running, "process is", "processes are"));
}

void caveats_of_pair(GPtrArray *notes, const struct profile *before, struct profile *after,
                     const char *before_name, const char *after_name)
{
    if (caveats_filters_differ(before, after))
        NOTE(notes, after, "The filters of %s differ from those of %s. Save it with the same ones.",
             before_name, after_name);
    if (before->min_pin_ns && after->min_pin_ns && before->min_pin_ns != after->min_pin_ns)
        NOTE(notes, after, "Pins start at %s in %s, but at %s in %s.", DURATION(before->min_pin_ns),
             before_name, DURATION(after->min_pin_ns), after_name);
    if (before->dropped_events)
        NOTE(notes, after, "Pins may be missing from %s, which lost %s.", before_name,
             COUNTED(before->dropped_events, "event", "events"));
}
