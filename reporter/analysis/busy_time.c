#include "analysis/busy_time.h"

/* A loss must be a real share of the threads' time. It must also be noticeable in the run, since a
 * thread that is nearly always idle loses a large share to one preemption. */
enum { BUSY_PERCENT = 10, RUN_PERCENT = 2, MIN_LOSS_NS = 20000000 };

static uint64_t life_in_window_ns(const struct filters *filters, const struct thread *thread)
{
    uint64_t run_start_ns = thread->process->run->start_ns;
    uint64_t start_ns = MAX(thread->started_ns, run_start_ns + filters->from_ns);
    uint64_t end_ns = thread->ended_ns;
    if (filters->to_ns)
        end_ns = MIN(end_ns, run_start_ns + filters->to_ns);
    return end_ns > start_ns ? end_ns - start_ns : 0;
}

uint64_t *busy_time_by_thread(const struct profile *profile)
{
    uint64_t *busy_ns = g_new0(uint64_t, profile->threads->len);
    EACH_POINTER (const struct thread, thread, profile->threads)
        busy_ns[thread->index] = life_in_window_ns(&profile->filters, thread);
    EACH_VALUE (const struct block_event, block, profile->block_events)
        if (block->idle && !block->pin)
            busy_ns[block->thread->index] -= MIN(block->duration_ns, busy_ns[block->thread->index]);
    return busy_ns;
}

bool busy_time_matters(const struct profile *profile, uint64_t lost_ns, uint64_t busy_ns)
{
    return lost_ns >= MIN_LOSS_NS && lost_ns >= busy_ns / 100 * BUSY_PERCENT &&
           lost_ns >= profile->duration_ns / 100 * RUN_PERCENT;
}
