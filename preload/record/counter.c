#include "record/counter.h"

#include "host/settings.h"

/* The bits between the countdown and the count hold a level: one hold in 2^level is timed. */
enum { LEVEL_SHIFT = LOG_COUNTDOWN_BITS, LEVEL_MASK = 15, MAX_LEVEL = LOG_COUNTDOWN_BITS - 1 };
/* A thread earns 1% of the time that passes, and can save enough for a burst. Its credit goes
 * with its slot, so that starting threads earns none. A sample's cost is that in a real server,
 * where it finds the caches cold. */
enum { SAMPLE_COST_NS = 400, TIME_PER_CREDIT = 100, MAX_CREDIT_NS = 4000 * SAMPLE_COST_NS };
/* Once an origin is sampled anyway, far fewer samples say as much, so each is charged for up to
 * 2^this of the holds that it stands for. No hold is charged more than if all were timed. */
enum { MAX_SURCHARGE_BITS = 3 };
/* An origin that is timed this rarely is not what the thread's credit goes on. */
enum { CLOCK_SHIFT = 10, RARE_GAP = 10 * 1000 * 1000 >> CLOCK_SHIFT };

void counter_start(struct thread *thread)
{
    thread->counters = log_first_area(&thread->writer, thread->slot->counters);
    thread->counter_count = COUNTER_FIRST_SIZE / sizeof(uint64_t);
    thread->credit_ns = MAX_CREDIT_NS;
}

void counter_flush(struct thread *thread)
{
    for (uint32_t index = 1; index < thread->counter_count; index++) {
        uint64_t word = thread->counters[index];
        if (word &&
            log_write(&thread->writer, LOG_COUNT, LOG_FIELDS(index, log_counter_value(word))))
            STORE(thread->counters[index], 0);
    }
}

bool counter_grow(struct thread *thread, uint32_t index)
{
    size_t count = index + index / 2 + 256, old_size = thread->counter_count * sizeof(uint64_t);
    count = count < LOG_MAX_ORIGINS ? count : LOG_MAX_ORIGINS;
    log_area area;
    uint64_t *counters = log_new_area(&thread->writer, count * sizeof(uint64_t), &area);
    if (!counters) {
        thread->slot->dropped_events++;
        return false;
    }
    uint64_t *old = thread->counters;
    thread->counters = memcpy(counters, old, old_size);
    thread->counter_count = count;
    PUBLISH(thread->slot->counters, area);
    if (old_size > COUNTER_FIRST_SIZE)
        space_rest(old, old_size);
    return true;
}

static void spend(struct thread *thread, unsigned level, uint64_t now_ns)
{
    int64_t cost_ns = SAMPLE_COST_NS << (level < MAX_SURCHARGE_BITS ? level : MAX_SURCHARGE_BITS);
    int64_t credit_ns = thread->credit_ns - cost_ns +
                        (int64_t)(run_elapsed_ns(thread->credited_ns, now_ns) / TIME_PER_CREDIT);
    credit_ns = credit_ns < -MAX_CREDIT_NS / 8 ? -MAX_CREDIT_NS / 8 : credit_ns;
    thread->credit_ns = credit_ns < MAX_CREDIT_NS ? credit_ns : MAX_CREDIT_NS;
    thread->credited_ns = now_ns;
}

static unsigned next_level(struct thread *thread, uint32_t origin, unsigned level, uint64_t now_ns)
{
    uint32_t *sampled_at = &thread->sampled_at[origin % SAMPLE_CLOCKS];
    uint32_t gap = (uint32_t)(now_ns >> CLOCK_SHIFT) - *sampled_at;
    *sampled_at += gap;
    spend(thread, level, now_ns);
    /* A step settles the account that caused it. Otherwise the level would swing from end to end,
     * and a few samples would stand for most of the holds. */
    if (level && thread->credit_ns > MAX_CREDIT_NS / 2) {
        thread->credit_ns = MAX_CREDIT_NS / 2;
        return level - 1;
    }
    if (settings.trace || gap >= RARE_GAP)
        return level ? level - 1 : 0;
    if (thread->credit_ns >= 0 || level == MAX_LEVEL)
        return level;
    thread->credit_ns = 0;
    return level + 1;
}

/* Between a half and one and a half periods, so that no rhythm of the host's lines up with it. */
static uint32_t next_countdown(struct thread *thread, unsigned level)
{
    uint32_t period = 1U << level;
    thread->random = hash_add(thread->random, thread->credited_ns);
    return level ? period / 2 + thread->random % period : 0;
}

uint32_t counter_sample(struct thread *thread, uint32_t origin, uint64_t now_ns)
{
    if (UNLIKELY(origin >= thread->counter_count) && !counter_grow(thread, origin))
        return 1;
    uint64_t word = thread->counters[origin];
    uint64_t level = next_level(thread, origin, word >> LEVEL_SHIFT & LEVEL_MASK, now_ns);
    uint32_t countdown = next_countdown(thread, level);
    STORE(thread->counters[origin], (log_counter_value(word) + 1 + countdown) << LOG_GRANTED_SHIFT |
                                        level << LEVEL_SHIFT | countdown);
    return 1 + countdown;
}

void counter_watch(struct thread *thread, uint32_t origin)
{
    if (origin < thread->counter_count)
        STORE(thread->counters[origin], log_counter_value(thread->counters[origin])
                                            << LOG_GRANTED_SHIFT);
}
