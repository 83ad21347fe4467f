#include "load/thread_state.h"

#include <stdlib.h>

#include "load/definitions.h"
#include "load/totals.h"

enum { HELD_FLAGS = LOG_HOLD_READ | LOG_HOLD_TRIED | LOG_HOLD_SINCE | LOG_HOLD_EXACT };

struct held *thread_state_held(struct process_loader *loader, const struct record_hold *holds,
                               uint32_t count)
{
    if (count == 0)
        return NULL;
    struct held *held = profile_alloc(loader->profile, count * sizeof *held);
    for (uint32_t i = 0; i < count; i++)
        held[i] = (struct held){
            .lock = definitions_lock(loader->definitions, holds[i].lock, holds[i].origin),
            .acquired_at = definitions_stack(loader->definitions, holds[i].stack),
            .mark = holds[i].mark,
            .instance = loader_instance(loader, holds[i].lock),
            .flags = holds[i].flags & (LOG_HOLD_READ | LOG_HOLD_TRIED), /* a record has no time */
        };
    /* A real thread repeats its outer holds in every record, where they compress to nothing. */
    loader_charge(loader->run, sizeof *held);
    return held;
}

void thread_state_from_record(struct process_loader *loader, struct thread *thread,
                              const struct record_hold *holds, uint32_t count)
{
    thread->held = thread_state_held(loader, holds, count);
    thread->held_count = count;
    for (uint32_t i = 0; thread->selected && i < count; i++)
        totals_add_open_hold(loader->totals, thread->held[i].lock);
}

static void read_held(struct process_loader *loader, struct thread *thread, const GArray *entries)
{
    struct definitions *definitions = loader->definitions;
    thread->held = profile_alloc(loader->profile, entries->len * sizeof *thread->held);
    EACH_VALUE (const struct log_held, entry, entries) {
        struct lock *lock = definitions_lock(definitions, entry->lock, entry->origin);
        if (thread->selected)
            totals_add_open_hold(loader->totals, lock);
        if (entry->flags & LOG_HOLD_SUSPENDED)
            continue;
        thread->held[thread->held_count++] = (struct held){
            .lock = lock,
            .acquired_at = entry->flags & LOG_HOLD_STACK
                               ? definitions_stack(definitions, entry->site)
                               : definitions_stack_at(definitions, entry->site),
            .since_ns = entry->flags & LOG_HOLD_SINCE ? loader_time(loader, entry->since_ns) : 0,
            .instance = loader_instance(loader, entry->lock),
            .flags = entry->flags & HELD_FLAGS,
        };
    }
}

static void read_activity(struct process_loader *loader, struct thread *thread,
                          const struct slot_copy *copy)
{
    const struct log_activity *activity = &copy->slot.activity;
    const struct recording *recording = loader->run->recording;
    bool waits = call_family(activity->call) == FAMILY_LOCK;
    /* Slots are copied one after another. Only waits that were all going on before the first copy
     * can be said to form a cycle. */
    bool too_new = waits && recording->now_ns && activity->since_ns > recording->now_ns;
    if (activity->call == CALL_NONE || too_new)
        return;
    thread->activity = (struct activity){
        .call = activity->call,
        .flags = activity->flags & UINT8_MAX,
        .stack = definitions_stack(loader->definitions, activity->stack),
        .since_ns = loader_time(loader, activity->since_ns),
        .object = activity->object,
        .lock = waits || activity->lock
                    ? definitions_lock(loader->definitions, activity->lock, activity->origin)
                    : NULL,
        .instance = loader_instance(loader, activity->lock),
        .peer = definitions_text(loader->definitions, activity->peer),
        .owner_tid = activity->owner_tid,
        .shared = log_lock_is_shared(activity->lock),
    };
}

static int compare_latest_first(const void *first, const void *second)
{
    const struct recent *a = first, *b = second;
    return (a->order < b->order) - (a->order > b->order);
}

static struct recent *read_recent(struct process_loader *loader, const struct log_recent *entries,
                                  uint32_t *count)
{
    struct recent *list = profile_alloc(loader->profile, LOG_RECENT * sizeof *list);
    for (const struct log_recent *entry = entries; entry < entries + LOG_RECENT; entry++)
        if (entry->object && entry->call < CALL_COUNT)
            list[(*count)++] =
                (struct recent){entry->object, entry->order,
                                definitions_stack(loader->definitions, entry->stack), entry->call};
    qsort(list, *count, sizeof *list, compare_latest_first);
    return list;
}

void thread_state_from_slot(struct process_loader *loader, struct thread *thread,
                            const struct slot_copy *copy)
{
    if (loader->process->flags & LOG_PROCESS_STOPPED)
        return;
    read_held(loader, thread, copy->held);
    read_activity(loader, thread, copy);
    thread->slept_on = read_recent(loader, copy->slot.slept_on, &thread->slept_on_count);
    thread->woke = read_recent(loader, copy->slot.woke, &thread->woke_count);
}
