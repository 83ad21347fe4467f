#include "jvm/contests.h"

#include <pthread.h>

#include "host/real.h"

enum { SET_BITS = 10, WAYS = 4 };

/* A lock that finds its set full has its waits recorded, but no holds. */
static struct set {
    pthread_mutex_t mutex;
    struct contest contests[WAYS];
} sets[1 << SET_BITS];

uint32_t contests_open_count;

static struct set *lock_set(uint64_t lock)
{
    struct set *set = &sets[hash_index(lock, SET_BITS)];
    REAL(pthread_mutex_lock)(&set->mutex);
    return set;
}

static struct contest *find(struct set *set, uint64_t lock)
{
    for (struct contest *contest = set->contests; contest < set->contests + WAYS; contest++) {
        if (contest->waiters && contest->lock == lock)
            return contest;
    }
    return NULL;
}

/* `ended` is a copy from before the change; its hold is logged once the mutex is free. */
static void unlock_and_log(struct set *set, struct thread *thread, struct contest ended,
                           uint64_t end_ns)
{
    REAL(pthread_mutex_unlock)(&set->mutex);
    struct holder holder = ended.holder;
    if (holder.thread && ended.since_ns && end_ns > ended.since_ns)
        log_write_timed(&thread->writer, LOG_JAVA_HOLD, ended.since_ns,
                        LOG_FIELDS(end_ns - ended.since_ns, ended.lock, ended.origin, holder.flags,
                                   holder.acquired_at,
                                   holder.seen_at ? holder.seen_at : holder.acquired_at,
                                   holder.thread));
}

struct contest contests_peek(uint64_t lock)
{
    struct set *set = lock_set(lock);
    const struct contest *contest = find(set, lock);
    struct contest copy = contest ? *contest : (struct contest){0};
    REAL(pthread_mutex_unlock)(&set->mutex);
    return copy;
}

void contests_join(uint64_t lock, uint32_t origin, uint64_t now_ns)
{
    struct set *set = lock_set(lock);
    struct contest *contest = find(set, lock);
    for (size_t way = 0; !contest && way < WAYS; way++) {
        if (!set->contests[way].waiters) {
            contest = &set->contests[way];
            *contest = (struct contest){.lock = lock, .origin = origin};
            FETCH_ADD(contests_open_count, 1);
        }
    }
    if (contest) {
        contest->waiters++;
        contest->since_ns = contest->since_ns ? contest->since_ns : now_ns;
    }
    REAL(pthread_mutex_unlock)(&set->mutex);
}

static uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

void contests_leave(struct thread *thread, uint64_t lock, struct holder entrant, uint64_t now_ns)
{
    struct set *set = lock_set(lock);
    struct contest *contest = find(set, lock), ended = {0};
    if (contest && --contest->waiters == 0)
        FETCH_ADD(contests_open_count, -1);
    if (contest && (entrant.thread || !contest->waiters)) {
        ended = *contest;
        contest->holder = entrant;
        contest->since_ns = later(contest->since_ns, now_ns);
    }
    unlock_and_log(set, thread, ended, now_ns);
}

static struct holder merged(struct holder known, struct holder news)
{
    if (known.thread == news.thread) {
        news.acquired_at = known.acquired_at && !known.seen_at ? known.acquired_at
                           : news.acquired_at                  ? news.acquired_at
                                                               : known.acquired_at;
        news.seen_at = news.seen_at ? news.seen_at : known.seen_at;
    }
    return news;
}

void contests_see(struct thread *thread, uint64_t lock, struct holder holder, uint64_t since_ns)
{
    struct set *set = lock_set(lock);
    struct contest *contest = find(set, lock), ended = {0};
    if (contest) {
        holder = merged(contest->holder, holder);
        /* A holder that was never seen with the lock after getting it gives way to one that is. */
        bool changes = contest->holder.seen_at && (contest->holder.thread != holder.thread ||
                                                   contest->holder.seen_at != holder.seen_at);
        if (changes)
            ended = *contest;
        if (changes || !contest->since_ns)
            contest->since_ns = later(contest->since_ns, since_ns);
        contest->holder = holder;
    }
    unlock_and_log(set, thread, ended, since_ns);
}

void contests_release(struct thread *thread, uint64_t lock, struct holder holder, uint64_t now_ns)
{
    struct set *set = lock_set(lock);
    struct contest *contest = find(set, lock), ended = {0};
    if (contest) {
        ended = *contest;
        ended.holder = merged(contest->holder, holder);
        contest->holder = (struct holder){0};
        contest->since_ns = 0;
    }
    unlock_and_log(set, thread, ended, now_ns);
}

bool contests_claim_sample(uint64_t lock, uint64_t pass_ns)
{
    struct set *set = lock_set(lock);
    struct contest *contest = find(set, lock);
    bool is_due = contest && contest->sampled_ns < pass_ns;
    if (is_due)
        contest->sampled_ns = pass_ns;
    REAL(pthread_mutex_unlock)(&set->mutex);
    return is_due;
}
