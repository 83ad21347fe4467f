/* The waits or holds of each lock instance, in the order of their array. */
#pragma once

#include "profile/profile.h"

struct instance_index {
    uint32_t *first; /* those of instance i are events[first[i]] up to events[first[i + 1]] */
    void **events;
};

/* It points into the array, so it lasts only while that is neither sorted nor resized. */
struct instance_index instance_index_waits(const struct profile *profile);
struct instance_index instance_index_holds(const struct profile *profile);
void instance_index_clear(struct instance_index *index);

static inline void **instance_index_events(const struct instance_index *index,
                                           lock_instance instance, uint32_t *count)
{
    *count = index->first[instance + 1] - index->first[instance];
    return index->events + index->first[instance];
}
