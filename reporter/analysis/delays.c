#include "analysis/delays.h"

/* There are as many as holds times waiters, so past this number a crowd shares one for each hold.
 */
enum { MOST_SEPARATE_DELAYS = 200000 };

static void add_delay(const struct replay *replay, const struct open_wait *wait,
                      const struct open_hold *hold)
{
    if (!wait->crowd)
        return;
    uint64_t blamed_ns = hold->covered_ns;
    if (wait->head_starts) {
        blamed_ns -= GPOINTER_TO_SIZE(g_hash_table_lookup(wait->head_starts, hold));
        g_hash_table_remove(wait->head_starts, hold);
    }
    if (blamed_ns == 0)
        return;
    struct lock *lock = wait->event->lock;
    uint64_t start_ns = MAX(wait->event->start_ns, hold->event->start_ns);
    struct delay_event delay = {
        .start_ns = start_ns,
        .duration_ns = replay->now_ns - start_ns,
        .blamed_ns = blamed_ns,
        .pair = profile_pair(replay->profile, lock, wait->crowd->waiter,
                             contest_holder(replay, lock, hold)),
        .lock = lock,
        .waiting_thread = wait->event->thread,
        .holding_thread = hold->event->thread,
        .count = 1,
    };
    g_array_append_val(replay->profile->delay_events, delay);
}

static void share_delay(const struct replay *replay, const struct open_wait *wait,
                        const struct open_hold *hold)
{
    GArray *delays = replay->profile->delay_events;
    struct crowd *crowd = wait->crowd;
    if (!crowd->shared_delay) {
        add_delay(replay, wait, hold);
        crowd->shared_delay = delays->len;
        return;
    }
    struct delay_event *delay = &g_array_index(delays, struct delay_event, crowd->shared_delay - 1);
    delay->blamed_ns += hold->covered_ns;
    if (delay->count++ == crowd->shared_delay % crowd->size)
        delay->waiting_thread = wait->event->thread;
}

void delays_start_wait(const struct replay *replay, struct open_wait *wait)
{
    if (!replay->profile->delay_events)
        return;
    EACH_LINK (struct open_hold, hold, wait->contest->holds) {
        if (!wait->head_starts)
            wait->head_starts = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(wait->head_starts, hold, GSIZE_TO_POINTER(hold->covered_ns));
    }
}

void delays_end_wait(const struct replay *replay, struct open_wait *wait)
{
    if (!replay->profile->delay_events)
        return;
    EACH_LINK (const struct open_hold, hold, wait->contest->holds)
        add_delay(replay, wait, hold);
    g_clear_pointer(&wait->head_starts, g_hash_table_unref);
}

void delays_end_hold(const struct replay *replay, const struct open_hold *hold)
{
    const GArray *delays = replay->profile->delay_events;
    if (!delays)
        return;
    bool shares = delays->len >= MOST_SEPARATE_DELAYS && hold->covered_ns > 0;
    EACH_LINK (const struct open_wait, wait, hold->contest->waits) {
        if (shares && wait->crowd && wait->event->start_ns < hold->event->start_ns)
            share_delay(replay, wait, hold);
        else
            add_delay(replay, wait, hold);
    }
    EACH_LINK (struct crowd, crowd, hold->contest->crowds)
        crowd->shared_delay = 0;
}
