#include "analysis/harm.h"

#include "symbols/bisect.h"

/* A corner of the line that is an instance's blame so far. */
struct point {
    uint64_t time_ns;
    uint64_t blamed_ns;
};

struct harm {
    GArray **lines; /* of struct point, by instance; NULL where nothing blocks under it */
    lock_instance limit;
};

struct harm *harm_new(const struct profile *profile)
{
    struct harm *harm = g_new(struct harm, 1);
    *harm = (struct harm){g_new0(GArray *, profile->instance_limit), profile->instance_limit};
    EACH_VALUE (const struct block_event, block, profile->block_events)
        for (uint16_t i = 0; i < block->held_count; i++)
            if (!harm->lines[block->held[i].instance])
                harm->lines[block->held[i].instance] =
                    g_array_new(false, false, sizeof(struct point));
    return harm;
}

void harm_free(struct harm *harm)
{
    for (lock_instance i = 0; i < harm->limit; i++)
        g_clear_pointer(&harm->lines[i], g_array_unref);
    g_free(harm->lines);
    g_free(harm);
}

void harm_add(struct harm *harm, lock_instance instance, uint64_t start_ns, uint64_t end_ns,
              uint64_t blamed_ns)
{
    GArray *line = harm->lines[instance];
    if (!line)
        return;
    struct point last = {0};
    if (line->len > 0)
        last = g_array_index(line, struct point, line->len - 1);
    struct point points[] = {{start_ns, last.blamed_ns}, {end_ns, last.blamed_ns + blamed_ns}};
    bool continues = line->len > 0 && last.time_ns == start_ns;
    g_array_append_vals(line, points + continues, 2 - continues);
}

static uint64_t blamed_until(const GArray *line, uint64_t time_ns)
{
    const struct point *points = (const void *)line->data;
    size_t low = BISECT(line->len, i, points[i].time_ns <= time_ns);
    if (low == 0)
        return 0;
    const struct point *before = &points[low - 1], *after = &points[low];
    if (low == line->len)
        return before->blamed_ns;
    unsigned __int128 rise = after->blamed_ns - before->blamed_ns;
    return before->blamed_ns +
           (uint64_t)(rise * (time_ns - before->time_ns) / (after->time_ns - before->time_ns));
}

uint64_t harm_between(const struct harm *harm, lock_instance instance, uint64_t start_ns,
                      uint64_t end_ns)
{
    const GArray *line = harm->lines[instance];
    return line ? blamed_until(line, end_ns) - blamed_until(line, start_ns) : 0;
}
