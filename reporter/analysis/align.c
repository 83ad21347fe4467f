/* Makes the waits and holds of each lock agree, before blame is worked out. */
#include "analysis/instance_index.h"
#include "analysis/steps.h"

/* One instance's events, each list in order of start. */
struct history {
    struct wait_event **waits;
    struct hold_event **holds;
    uint32_t wait_count;
    uint32_t hold_count;
};

static void move_back(struct hold_event *hold, uint64_t start_ns)
{
    if (start_ns >= hold->start_ns)
        return;
    hold->duration_ns += hold->start_ns - start_ns;
    hold->held_ns += hold->start_ns - start_ns;
    hold->start_ns = start_ns;
}

/* A hold cannot have begun before the end of an earlier one that excludes it. */
static void move_holds_back(const struct history *history)
{
    uint64_t any_end_ns = 0, exclusive_end_ns = 0;
    uint32_t next = 0;
    for (uint32_t i = 0; i < history->hold_count; i++) {
        struct hold_event *hold = history->holds[i];
        bool shared = hold->flags & LOG_HOLD_READ;
        while (next < history->wait_count && END_NS(history->waits[next]) <= hold->start_ns)
            next++;
        if (!(hold->flags & LOG_HOLD_EXACT) && next < history->wait_count)
            move_back(hold,
                      MAX(history->waits[next]->start_ns, shared ? exclusive_end_ns : any_end_ns));
        any_end_ns = MAX(any_end_ns, END_NS(hold));
        if (!shared)
            exclusive_end_ns = MAX(exclusive_end_ns, END_NS(hold));
    }
}

/* Readers do not keep a reader waiting. */
static bool may_delay(const struct hold_event *hold, const struct wait_event *wait)
{
    return END_NS(hold) > wait->start_ns &&
           !(wait->flags & LOG_READ && hold->flags & LOG_HOLD_READ);
}

static void confirm_waits(const struct history *history)
{
    uint32_t next_for_reader = 0, next_for_writer = 0;
    for (uint32_t i = 0; i < history->wait_count; i++) {
        struct wait_event *wait = history->waits[i];
        uint32_t *next = wait->flags & LOG_READ ? &next_for_reader : &next_for_writer;
        while (*next < history->hold_count && !may_delay(history->holds[*next], wait))
            ++*next;
        if (*next < history->hold_count && history->holds[*next]->start_ns < END_NS(wait) &&
            history->holds[*next]->thread != wait->thread)
            wait->flags &= ~LOG_UNSURE;
    }
}

static int compare_holds(const void *first, const void *second)
{
    const struct hold_event *a = first, *b = second;
    return COMPARE(a->start_ns, b->start_ns);
}

void align_holds(struct profile *profile)
{
    if (profile->wait_events->len == 0)
        return;
    struct instance_index waits = instance_index_waits(profile);
    struct instance_index holds = instance_index_holds(profile);
    for (lock_instance instance = 1; instance < profile->instance_limit; instance++) {
        struct history history;
        history.waits =
            (struct wait_event **)instance_index_events(&waits, instance, &history.wait_count);
        history.holds =
            (struct hold_event **)instance_index_events(&holds, instance, &history.hold_count);
        move_holds_back(&history);
        confirm_waits(&history);
    }
    instance_index_clear(&waits);
    instance_index_clear(&holds);
    g_array_sort(profile->hold_events, compare_holds);
    REMOVE_VALUES(struct wait_event, wait, profile->wait_events,
                  (wait->flags & (LOG_UNSURE | EVENT_UNFINISHED)) == LOG_UNSURE);
}
