/* Threads with work to do that lose a real share of their time until another thread wakes them. */
#include "analysis/busy_time.h"
#include "analysis/detectors.h"
#include "analysis/leader.h"
#include "analysis/preemption.h"
#include "analysis/sleep_locks.h"
#include "analysis/steps.h"
#include "analysis/teamwork.h"
#include "profile/words.h"

/* The blocks in one call by one chain of functions. */
struct stall {
    const struct block *row;        /* the worst of its rows */
    const struct frame *waker_site; /* that took most time */
    GPtrArray *threads;
    uint64_t busy_ns; /* theirs */
    uint64_t lost_ns; /* of `timing`: before the wake, and not by design */
    bool
        real; /* preemption cannot explain one of its blocks, and the others may have followed it */
    struct timing timing;
};

struct tally {
    struct pair_map *stalls;
    struct pair_map *waker_sites;  /* struct lead, by stall and site */
    struct pair_map *waker_stacks; /* const struct waker *, the worst, by the same */
};

static bool can_stall(const struct block *row)
{
    return !row->idle && row->woken_by->len > 0 && call_awaits_waker(row->call);
}

static struct stall *stall_of(struct profile *profile, const struct tally *tally,
                              const struct block *row)
{
    return pair_map_get(tally->stalls, call_name(row->call), profile_chain(profile, row->stack));
}

static void add_row(struct profile *profile, const struct tally *tally, const struct block *row)
{
    struct stall *stall = stall_of(profile, tally, row);
    if (!stall->row)
        *stall = (struct stall){.row = row, .threads = g_ptr_array_new()};
    EACH_POINTER (const struct waker, waker, row->woken_by) {
        const struct frame *site = stack_site(waker->stack);
        stall->waker_site =
            leader_after(tally->waker_sites, stall, stall->waker_site, site, waker->total_ns);
        const struct waker **worst = pair_map_get(tally->waker_stacks, stall, site);
        if (!*worst || (*worst)->total_ns < waker->total_ns)
            *worst = waker;
    }
}

/* The rest is a wait for a core, or for the condition's mutex. */
static uint64_t until_woken_ns(const struct block_event *block)
{
    return block->woken_ns
               ? CLAMP(block->woken_ns, block->start_ns, END_NS(block)) - block->start_ns
               : block->duration_ns;
}

static void add_blocks(struct profile *profile, const struct tally *tally)
{
    g_autoptr(PairMap) slept = pair_map_new(0);
    g_autofree uint64_t *busy_ns = busy_time_by_thread(profile);
    g_autoptr(Teamwork) teamwork = teamwork_new(profile, busy_ns);
    g_autoptr(Preemption) preemption = preemption_new(profile);
    EACH_VALUE (const struct block_event, block, profile->block_events) {
        if (!block->block || !can_stall(block->block) || block->idle || !block->waker_stack)
            continue;
        struct stall *stall = stall_of(profile, tally, block->block);
        timing_add(&stall->timing, block->duration_ns);
        stall->lost_ns += teamwork_explains(teamwork, block) ? 0 : until_woken_ns(block);
        stall->real = stall->real || !preemption_explains_block(preemption, block);
        if (pair_map_add(slept, stall, block->thread)) {
            g_ptr_array_add(stall->threads, block->thread);
            stall->busy_ns += busy_ns[block->thread->index];
        }
    }
}

static const char *describe(struct profile *profile, const struct tally *tally,
                            const struct stall *stall)
{
    const struct lead *waker = pair_map_find(tally->waker_sites, stall, stall->waker_site);
    uint64_t lost_ns = stall->timing.total_ns;
    return profile_printf(
        profile,
        "%s with work to do slept %s in %s(), called in %s, which is %s of %s working time (%s, "
        "p99 %s). %s of that was spent waiting for a wake from %s.",
        COUNTED(stall->threads->len, "thread", "threads"), DURATION(lost_ns),
        call_name(stall->row->call), stack_site_text(stall->row->stack),
        SHARE(lost_ns, MAX(stall->busy_ns, lost_ns)), stall->threads->len == 1 ? "its" : "their",
        COUNTED(stall->timing.count, "time", "times"), DURATION(stall->timing.p99_ns),
        SHARE(MIN(waker->total_ns, lost_ns), lost_ns),
        stall->waker_site ? stall->waker_site->text : "an unknown place");
}

static void add_finding(struct profile *profile, const struct tally *tally,
                        const struct stall *stall)
{
    const char *call = call_name(stall->row->call);
    const char *chain = profile_chain(profile, stall->row->stack);
    struct finding *finding =
        finding_add(profile, FINDING_STALL, profile_id(profile, "stall", call, chain, NULL));
    finding->harm_ns = stall->timing.total_ns;
    finding->message = describe(profile, tally, stall);
    finding->fix = "Look at what the waker does before it wakes them. Make that quicker, move it "
                   "after the wake, or let more threads through at once.";
    EACH_POINTER (const struct thread, thread, stall->threads)
        finding_add_thread(finding, thread);
    const struct waker **waker = pair_map_find(tally->waker_stacks, stall, stall->waker_site);
    finding_add_evidence(finding, profile_printf(profile, "slept in %s", call), stall->row->stack);
    finding_add_evidence(finding, "woken by", (*waker)->stack);
}

/* To sleep once is to wait for a start or an end, unless it is on a lock. */
static bool recurs(const struct stall *stall)
{
    uint64_t calls = MAX(stall->timing.count, stall->row->timing.count); /* short ones too */
    return calls > 2 * (uint64_t)stall->threads->len || stack_names_lock(stall->row->stack);
}

void detect_stalls(struct profile *profile)
{
    g_autoptr(PairMap) stalls = pair_map_new(sizeof(struct stall));
    g_autoptr(PairMap) waker_sites = pair_map_new(sizeof(struct lead));
    g_autoptr(PairMap) waker_stacks = pair_map_new(sizeof(struct waker *));
    struct tally tally = {stalls, waker_sites, waker_stacks};
    EACH_POINTER (const struct block, row, profile->blocks)
        if (can_stall(row))
            add_row(profile, &tally, row);
    if (stalls->records->len == 0)
        return;
    add_blocks(profile, &tally);
    EACH_POINTER (struct stall, stall, stalls->records) {
        timing_finish(&stall->timing);
        if (stall->real && recurs(stall) &&
            busy_time_matters(profile, stall->lost_ns, stall->busy_ns))
            add_finding(profile, &tally, stall);
        g_ptr_array_unref(stall->threads);
        timing_clear(&stall->timing);
    }
}
