/* Charges each block's time to whoever woke it.
 *
 * When a lock built on a futex is let go, its sleepers wake one another in turn, and the last waker
 * would take the blame for the first holder. So a block whose waker has slept on the same object
 * is divided among all who woke that object meanwhile, each taking the time since the wake before.
 */
#include "analysis/pair_map.h"
#include "analysis/steps.h"

/* The relayed blocks of one row that are asleep on one object. */
struct sleepers {
    struct block *row;
    uint64_t count;
    uint64_t since_sum_ns; /* of the times up to which each has been charged */
};

struct object {
    GSList *sleepers; /* struct sleepers, those with a count */
};

/* A block that was woken. */
struct sleep {
    const struct block_event *block;
    struct object *object;
    struct sleepers *sleepers; /* NULL unless it is relayed */
};

static void fall_asleep(const struct sleep *sleep)
{
    if (!sleep->sleepers)
        return;
    if (sleep->sleepers->count++ == 0)
        sleep->object->sleepers = g_slist_prepend(sleep->object->sleepers, sleep->sleepers);
    sleep->sleepers->since_sum_ns += sleep->block->start_ns;
}

static void wake(struct profile *profile, const struct sleep *sleep)
{
    const struct block_event *block = sleep->block;
    for (const GSList *link = sleep->object->sleepers; link; link = link->next) {
        struct sleepers *sleepers = link->data;
        uint64_t now_sum_ns = sleepers->count * END_NS(block);
        profile_waker(profile, sleepers->row, block->waker_stack)->total_ns +=
            now_sum_ns - sleepers->since_sum_ns;
        sleepers->since_sum_ns = now_sum_ns;
    }
    if (sleep->sleepers) {
        sleep->sleepers->since_sum_ns -= END_NS(block);
        if (--sleep->sleepers->count == 0)
            sleep->object->sleepers = g_slist_remove(sleep->object->sleepers, sleep->sleepers);
    } else if (block->block) {
        profile_waker(profile, block->block, block->waker_stack)->total_ns += block->duration_ns;
    }
}

static GArray *list_sleeps(const struct profile *profile, struct pair_map *objects,
                           struct pair_map *groups)
{
    g_autoptr(PairMap) slept = pair_map_new(0);
    GArray *sleeps = g_array_new(false, false, sizeof(struct sleep));
    EACH_VALUE (const struct block_event, block, profile->block_events) {
        if (!block->waker_stack)
            continue;
        struct sleep sleep = {
            .block = block,
            .object =
                pair_map_get(objects, block->thread->process, GSIZE_TO_POINTER(block->object)),
        };
        pair_map_add(slept, sleep.object, block->thread);
        g_array_append_val(sleeps, sleep);
    }
    EACH_VALUE (struct sleep, sleep, sleeps) {
        const struct block_event *block = sleep->block;
        if (!block->block || block->idle || !pair_map_find(slept, sleep->object, block->waker))
            continue;
        sleep->sleepers = pair_map_get(groups, sleep->object, block->block);
        sleep->sleepers->row = block->block;
    }
    return sleeps;
}

static int compare_ends(const void *first, const void *second)
{
    const struct sleep *a = first, *b = second;
    return COMPARE(END_NS(a->block), END_NS(b->block));
}

void charge_wakers(struct profile *profile)
{
    g_autoptr(PairMap) objects = pair_map_new(sizeof(struct object));
    g_autoptr(PairMap) groups = pair_map_new(sizeof(struct sleepers));
    g_autoptr(GArray) by_start = list_sleeps(profile, objects, groups);
    g_autoptr(GArray) by_end = g_array_copy(by_start);
    g_array_sort(by_end, compare_ends);
    guint next = 0;
    EACH_VALUE (const struct sleep, ending, by_end) {
        for (; next < by_start->len; next++) {
            const struct sleep *starting = &g_array_index(by_start, struct sleep, next);
            if (starting->block->start_ns > END_NS(ending->block))
                break;
            fall_asleep(starting);
        }
        wake(profile, ending);
    }
}
