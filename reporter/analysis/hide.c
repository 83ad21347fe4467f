/* Drops what the filters hide, once the detectors have seen it. */
#include "analysis/steps.h"

static bool is_shown(const struct profile *profile, const struct finding *finding)
{
    /* What cannot be seen may well be the lock that the filter asks for. */
    bool lock_selected = !profile->filters.lock || finding->kind == FINDING_BLIND_SPOT;
    EACH_POINTER (const struct lock, lock, finding->locks)
        lock_selected |= lock->selected;
    bool thread_selected = finding->threads->len == 0;
    EACH_POINTER (const struct thread, thread, finding->threads)
        thread_selected |= thread->selected;
    EACH_POINTER (const struct thread, victim, finding->victims)
        thread_selected |= victim->selected;
    return lock_selected && thread_selected;
}

void drop_hidden(struct profile *profile)
{
    REMOVE_VALUES(struct wait_event, wait, profile->wait_events, wait->flags & EVENT_HIDDEN);
    REMOVE_VALUES(struct hold_event, hold, profile->hold_events, hold->flags & EVENT_HIDDEN);
    REMOVE_VALUES(struct block_event, block, profile->block_events, block->flags & EVENT_HIDDEN);
    REMOVE_POINTERS(struct finding, finding, profile->findings, !is_shown(profile, finding));

    g_autoptr(GHashTable) pinned = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct pin, pin, profile->pins)
        g_hash_table_add(pinned, pin->lock);
    REMOVE_POINTERS(struct lock, lock, profile->locks,
                    !lock->selected ||
                        !((lock->acquisitions && lock->acquisitions != FIGURE_UNKNOWN) ||
                          lock->wait.count || lock->holders->len ||
                          g_hash_table_contains(pinned, lock)));
}
