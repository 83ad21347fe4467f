#include "analysis/instance_index.h"

/* A counting sort. `offset` is where an event has its instance. */
static struct instance_index build(GArray *events, size_t offset, lock_instance limit)
{
    size_t size = g_array_get_element_size(events);
    struct instance_index index = {g_new0(uint32_t, limit + 1), g_new(void *, events->len + 1)};
    for (size_t i = 0; i < events->len; i++)
        index.first[G_STRUCT_MEMBER(lock_instance, events->data + i * size, offset)]++;
    for (lock_instance i = 1; i <= limit; i++)
        index.first[i] += index.first[i - 1];
    for (size_t i = events->len; i-- > 0;) {
        void *event = events->data + i * size;
        index.events[--index.first[G_STRUCT_MEMBER(lock_instance, event, offset)]] = event;
    }
    return index;
}

struct instance_index instance_index_waits(const struct profile *profile)
{
    return build(profile->wait_events, offsetof(struct wait_event, instance),
                 profile->instance_limit);
}

struct instance_index instance_index_holds(const struct profile *profile)
{
    return build(profile->hold_events, offsetof(struct hold_event, instance),
                 profile->instance_limit);
}

void instance_index_clear(struct instance_index *index)
{
    g_free(index->first);
    g_free(index->events);
}
