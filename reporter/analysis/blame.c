/* Replays the starts and ends of waits and holds in order of time, and divides each wait into
 * blame, handoff and what cannot be attributed. */
#include "analysis/contest.h"
#include "analysis/delays.h"
#include "analysis/steps.h"

/* The end of a wait or a hold that has begun. */
struct ending {
    uint64_t time_ns;
    uint64_t serial; /* breaks ties */
    struct open_wait *wait;
    struct open_hold *hold;
};

static struct contestant *contestant_of(const struct replay *replay, const struct thread *thread)
{
    return &replay->contestants[thread->index];
}

static void enqueue(GQueue *queue, GList *link, void *item)
{
    link->data = item;
    g_queue_push_tail_link(queue, link);
}

static struct crowd *join_crowd(struct contest *contest, struct lock *lock, struct waiter *waiter)
{
    EACH_LINK (struct crowd, crowd, contest->crowds)
        if (crowd->waiter == waiter) {
            crowd->size++;
            return crowd;
        }
    struct crowd *crowd = g_new(struct crowd, 1);
    *crowd = (struct crowd){.lock = lock, .waiter = waiter, .size = 1};
    enqueue(&contest->crowds, &crowd->link, crowd);
    return crowd;
}

static void leave_crowd(struct contest *contest, struct crowd *crowd)
{
    if (--crowd->size > 0)
        return;
    g_queue_unlink(&contest->crowds, &crowd->link);
    g_free(crowd);
}

/* A thread that starts or stops waiting changes the chains through all that it holds. */
static void settle_for_waiter(struct replay *replay, const struct open_wait *wait)
{
    contest_settle(replay, wait->contest);
    EACH_LINK (const struct open_hold, hold, contestant_of(replay, wait->event->thread)->holds)
        contest_settle_chains(replay, hold->contest);
}

static void note_nesting(const struct contestant *contestant)
{
    struct open_wait *wait = contestant->wait;
    if (wait && contestant->holds.length > 0 && !wait->nested_link.data)
        enqueue(&wait->contest->nested, &wait->nested_link, wait);
}

static struct open_wait *start_wait(struct replay *replay, struct wait_event *event)
{
    struct contest *contest = replay->contests[event->instance];
    struct open_wait *wait = g_new(struct open_wait, 1);
    *wait = (struct open_wait){.event = event, .contest = contest, .first_held_ns = NOT_YET};
    settle_for_waiter(replay, wait);
    wait->covered_before_ns = contest->covered_ns;
    /* Behind a waiter that has met a holder, every hold is on record. */
    const struct open_wait *ahead = g_queue_peek_tail(&contest->waits);
    if (ahead && ahead->first_held_ns != NOT_YET)
        wait->first_held_ns = event->start_ns;
    enqueue(&contest->waits, &wait->link, wait);
    struct contestant *contestant = contestant_of(replay, event->thread);
    contestant->wait = wait;
    note_nesting(contestant);
    if (event->flags & EVENT_HIDDEN)
        return wait;
    struct waiter *waiter = profile_waiter(replay->profile, event->lock, event->stack);
    wait->crowd = join_crowd(contest, event->lock, waiter);
    delays_start_wait(replay, wait);
    return wait;
}

/* Before the first holder that we know of, somebody unknown had the lock. The same holds after the
 * last one, for a wait that did not get it. In the other gaps the lock was free. */
static void divide_wait(const struct open_wait *wait)
{
    if (wait->first_held_ns == NOT_YET)
        return;
    struct wait_event *event = wait->event;
    bool failed = event->flags & (LOG_GAVE_UP | EVENT_UNFINISHED);
    uint64_t known_until_ns =
        failed ? MAX(wait->contest->held_until_ns, wait->first_held_ns) : END_NS(event);
    event->blamed_ns = wait->contest->covered_ns - wait->covered_before_ns;
    /* The JVM does not tell when a monitor is let go. */
    if (event->lock->kind != LOCK_MONITOR)
        event->handoff_ns = known_until_ns - wait->first_held_ns - event->blamed_ns;
    event->lock->blamed_ns += event->blamed_ns;
    event->lock->handoff_ns += event->handoff_ns;
}

static void end_wait(struct replay *replay, struct open_wait *wait)
{
    struct contest *contest = wait->contest;
    settle_for_waiter(replay, wait);
    delays_end_wait(replay, wait);
    if (wait->crowd) {
        divide_wait(wait);
        leave_crowd(contest, wait->crowd);
    }
    g_queue_unlink(&contest->waits, &wait->link);
    if (wait->nested_link.data)
        g_queue_unlink(&contest->nested, &wait->nested_link);
    struct contestant *contestant = contestant_of(replay, wait->event->thread);
    if (contestant->wait == wait)
        contestant->wait = NULL;
    g_free(wait);
}

static struct open_hold *start_hold(struct replay *replay, struct hold_event *event)
{
    struct open_hold *hold = g_new(struct open_hold, 1);
    *hold = (struct open_hold){
        .event = event,
        .contest = replay->contests[event->instance],
        .density = MIN((double)event->held_ns / (double)event->duration_ns, 1),
    };
    contest_settle_chains(replay, hold->contest);
    enqueue(&hold->contest->holds, &hold->link, hold);
    struct contestant *contestant = contestant_of(replay, event->thread);
    enqueue(&contestant->holds, &hold->thread_link, hold);
    note_nesting(contestant);
    return hold;
}

static void end_hold(struct replay *replay, struct open_hold *hold)
{
    contest_settle_chains(replay, hold->contest);
    delays_end_hold(replay, hold);
    g_queue_unlink(&hold->contest->holds, &hold->link);
    g_queue_unlink(&contestant_of(replay, hold->event->thread)->holds, &hold->thread_link);
    g_free(hold);
}

static int compare_endings(const void *first, const void *second, G_GNUC_UNUSED void *context)
{
    const struct ending *a = first, *b = second;
    return a->time_ns != b->time_ns ? COMPARE(a->time_ns, b->time_ns)
                                    : COMPARE(a->serial, b->serial);
}

static void advance(struct replay *replay, GTree *endings, uint64_t time_ns)
{
    for (GTreeNode *node; (node = g_tree_node_first(endings));) {
        struct ending *ending = g_tree_node_key(node);
        if (ending->time_ns > time_ns)
            break;
        replay->now_ns = ending->time_ns;
        if (ending->wait)
            end_wait(replay, ending->wait);
        else
            end_hold(replay, ending->hold);
        g_tree_remove(endings, ending);
    }
    replay->now_ns = time_ns;
}

static void replay_events(struct replay *replay)
{
    const GArray *waits = replay->profile->wait_events, *holds = replay->profile->hold_events;
    g_autoptr(GTree) endings = g_tree_new_full(compare_endings, NULL, g_free, NULL);
    for (guint w = 0, h = 0; w < waits->len || h < holds->len;) {
        struct wait_event *wait =
            w < waits->len ? &g_array_index(waits, struct wait_event, w) : NULL;
        struct hold_event *hold =
            h < holds->len ? &g_array_index(holds, struct hold_event, h) : NULL;
        struct ending ending = {.serial = (uint64_t)w + h};
        if (wait && (!hold || wait->start_ns < hold->start_ns)) {
            w++;
            if (!replay->contests[wait->instance])
                continue;
            advance(replay, endings, wait->start_ns);
            ending.time_ns = END_NS(wait);
            ending.wait = start_wait(replay, wait);
        } else {
            h++;
            if (!hold || !replay->contests[hold->instance] || hold->duration_ns == 0)
                continue;
            advance(replay, endings, hold->start_ns);
            ending.time_ns = END_NS(hold);
            ending.hold = start_hold(replay, hold);
        }
        g_tree_insert(endings, g_memdup2(&ending, sizeof ending), NULL);
    }
    advance(replay, endings, UINT64_MAX);
}

void charge_blame(struct profile *profile, struct harm *harm)
{
    struct replay replay = {
        .profile = profile,
        .harm = harm,
        .contests = g_new0(struct contest *, profile->instance_limit),
        .contestants = g_new0(struct contestant, profile->threads->len),
    };
    EACH_VALUE (const struct wait_event, wait, profile->wait_events)
        if (wait->instance && !replay.contests[wait->instance]) {
            replay.contests[wait->instance] = g_new0(struct contest, 1);
            replay.contests[wait->instance]->instance = wait->instance;
        }
    replay_events(&replay);
    for (lock_instance i = 0; i < profile->instance_limit; i++)
        g_free(replay.contests[i]);
    g_free(replay.contests);
    g_free(replay.contestants);

    EACH_POINTER (struct lock, lock, profile->locks)
        lock->unattributed_ns = lock->wait.total_ns - lock->blamed_ns - lock->handoff_ns;
}
