#include "analysis/contest.h"

#include "analysis/harm.h"

/* Chains branch at each read lock. Past these, caused time stays where it has got to. */
enum { MAX_CHAIN_LENGTH = 256, MAX_CHAIN_STEPS = 4096 };

struct chain {
    const struct replay *replay;
    uint32_t length;
    uint32_t steps;
};

struct holder *contest_holder(const struct replay *replay, struct lock *lock,
                              const struct open_hold *hold)
{
    return profile_holder(replay->profile, lock, hold->event->stack, hold->event->acquired_at);
}

/* What to divide a hold's density by, so that holds which overlap share the time. */
static double sharers(const struct contest *contest)
{
    double sum = 0;
    EACH_LINK (const struct open_hold, hold, contest->holds)
        sum += hold->density;
    return MAX(sum, 1);
}

/* Gives `amount_ns` to the holder, less what the holders of the lock that it waits for take. */
static void charge_cause(struct chain *chain, struct holder *holder, const struct thread *thread,
                         uint64_t amount_ns)
{
    const struct open_wait *wait = chain->replay->contestants[thread->index].wait;
    uint64_t left_ns = amount_ns;
    if (wait && !wait->contest->on_path && chain->length < MAX_CHAIN_LENGTH &&
        chain->steps < MAX_CHAIN_STEPS) {
        double each_ns = (double)amount_ns / sharers(wait->contest);
        wait->contest->on_path = true;
        chain->length++;
        EACH_LINK (const struct open_hold, hold, wait->contest->holds) {
            uint64_t part_ns = MIN((uint64_t)(each_ns * hold->density), left_ns);
            left_ns -= part_ns;
            chain->steps++;
            charge_cause(chain, contest_holder(chain->replay, wait->event->lock, hold),
                         hold->event->thread, part_ns);
        }
        chain->length--;
        wait->contest->on_path = false;
    }
    holder->caused_ns += left_ns;
}

static void charge_hold(const struct replay *replay, struct contest *contest,
                        struct open_hold *hold, uint64_t each_ns)
{
    hold->covered_ns += each_ns;
    hold->event->blamed_ns += each_ns * contest->waits.length;
    contest->covered_ns += each_ns;
    EACH_LINK (const struct crowd, crowd, contest->crowds) {
        uint64_t blamed_ns = each_ns * crowd->size;
        struct holder *holder = contest_holder(replay, crowd->lock, hold);
        holder->blamed_ns += blamed_ns;
        profile_pair(replay->profile, crowd->lock, crowd->waiter, holder)->blamed_ns += blamed_ns;
        charge_cause(&(struct chain){.replay = replay}, holder, hold->event->thread, blamed_ns);
    }
}

/* The waits that have yet to meet a holder are the latest. */
static void note_first_holder(const struct contest *contest, uint64_t since_ns)
{
    for (const GList *link = contest->waits.tail; link; link = link->prev) {
        struct open_wait *wait = link->data;
        if (wait->first_held_ns != NOT_YET)
            break;
        wait->first_held_ns = since_ns;
    }
}

void contest_settle(struct replay *replay, struct contest *contest)
{
    uint64_t since_ns = contest->settled_ns, span_ns = replay->now_ns - since_ns;
    contest->settled_ns = replay->now_ns;
    if (span_ns == 0 || contest->waits.length == 0 || contest->holds.length == 0)
        return;

    double each_ns = (double)span_ns / sharers(contest);
    uint64_t left_ns = span_ns;
    contest->on_path = true;
    EACH_LINK (struct open_hold, hold, contest->holds) {
        uint64_t part_ns = MIN((uint64_t)(each_ns * hold->density), left_ns);
        left_ns -= part_ns;
        if (part_ns > 0)
            charge_hold(replay, contest, hold, part_ns);
    }
    contest->on_path = false;
    contest->held_until_ns = replay->now_ns;
    note_first_holder(contest, since_ns);
    harm_add(replay->harm, contest->instance, since_ns, replay->now_ns,
             (span_ns - left_ns) / contest->holds.length * contest->waits.length);
}

static void settle_upstream(struct replay *replay, struct contest *contest, uint32_t length)
{
    if (contest->visit == replay->visit || length > MAX_CHAIN_LENGTH)
        return;
    contest->visit = replay->visit;
    contest_settle(replay, contest);
    EACH_LINK (const struct open_wait, wait, contest->nested) {
        EACH_LINK (const struct open_hold, hold,
                   replay->contestants[wait->event->thread->index].holds)
            settle_upstream(replay, hold->contest, length + 1);
    }
}

void contest_settle_chains(struct replay *replay, struct contest *contest)
{
    replay->visit++;
    settle_upstream(replay, contest, 0);
}
