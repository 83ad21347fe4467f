/* Threads with work to do that lose a real share of their time until another thread wakes them. */
#include "analysis/busy_time.h"
#include "analysis/detectors.h"
#include "analysis/leader.h"
#include "analysis/sleep_locks.h"
#include "profile/words.h"

/* The blocks in one call by one chain of functions. */
struct stall {
    enum call call;
    const struct stack *stack; /* these three took most time */
    const struct frame *waker_site;
    const struct stack *waker_stack;
    GPtrArray *threads;
    uint64_t busy_ns; /* theirs */
    struct timing timing;
};

struct tally {
    struct pair_map *stalls;
    struct pair_map *threads;
    struct pair_map *stacks;
    struct pair_map *waker_sites;
    struct pair_map *waker_stacks;
    uint64_t *busy_ns;
};

static void add_block(struct profile *profile, const struct tally *tally,
                      const struct block_event *block)
{
    struct stall *stall =
        pair_map_get(tally->stalls, call_name(block->call), profile_chain(profile, block->stack));
    if (!stall->threads)
        *stall = (struct stall){.call = block->call, .threads = g_ptr_array_new()};
    uint64_t ns = block->duration_ns;
    timing_add(&stall->timing, ns);
    if (pair_map_add(tally->threads, stall, block->thread)) {
        g_ptr_array_add(stall->threads, block->thread);
        stall->busy_ns += tally->busy_ns[block->thread->index];
    }
    stall->stack = leader_after(tally->stacks, stall, stall->stack, block->stack, ns);
    const struct frame *site = stack_site(block->waker_stack);
    stall->waker_site = leader_after(tally->waker_sites, stall, stall->waker_site, site, ns);
    if (site != stall->waker_site)
        return;
    if (stall->waker_stack && stack_site(stall->waker_stack) != site)
        stall->waker_stack = NULL;
    stall->waker_stack =
        leader_after(tally->waker_stacks, stall, stall->waker_stack, block->waker_stack, ns);
}

static void add_finding(struct profile *profile, const struct tally *tally, struct stall *stall)
{
    const char *call = call_name(stall->call);
    const struct lead *waker = pair_map_find(tally->waker_sites, stall, stall->waker_site);
    uint64_t lost_ns = stall->timing.total_ns;
    timing_finish(&stall->timing);
    struct finding *finding =
        finding_add(profile, FINDING_STALL,
                    profile_id(profile, "stall", call, profile_chain(profile, stall->stack), NULL));
    finding->harm_ns = lost_ns;
    finding->message = profile_printf(
        profile,
        "%s with work to do slept %s in %s() from %s, which is %s of %s working time (%s, p99 %s). "
        "For %s of that %s waited for %s to wake %s.",
        COUNTED(stall->threads->len, "thread", "threads"), DURATION(lost_ns), call,
        stack_site_text(stall->stack), SHARE(lost_ns, MAX(stall->busy_ns, lost_ns)),
        stall->threads->len == 1 ? "its" : "their", COUNTED(stall->timing.count, "time", "times"),
        DURATION(stall->timing.p99_ns), SHARE(waker->total_ns, lost_ns),
        stall->threads->len == 1 ? "it" : "they", stack_site_text(stall->waker_stack),
        stall->threads->len == 1 ? "it" : "them");
    finding->fix = "Look at what the waker does before it wakes them. Make that quicker, move it "
                   "after the wake, or let more threads through at once.";
    EACH_POINTER (const struct thread, thread, stall->threads)
        finding_add_thread(finding, thread);
    finding_add_evidence(finding, profile_printf(profile, "slept in %s", call), stall->stack);
    finding_add_evidence(finding, "woken by", stall->waker_stack);
}

/* To sleep once is to wait for a start or an end, unless it is on a lock. */
static bool recurs(const struct stall *stall)
{
    return stall->timing.count > 2 * (uint64_t)stall->threads->len ||
           stack_names_lock(stall->stack);
}

void detect_stalls(struct profile *profile)
{
    g_autoptr(PairMap) stalls = pair_map_new(sizeof(struct stall));
    g_autoptr(PairMap) threads = pair_map_new(0);
    g_autoptr(PairMap) stacks = pair_map_new(sizeof(struct lead));
    g_autoptr(PairMap) waker_sites = pair_map_new(sizeof(struct lead));
    g_autoptr(PairMap) waker_stacks = pair_map_new(sizeof(struct lead));
    g_autofree uint64_t *busy_ns = busy_time_by_thread(profile);
    struct tally tally = {stalls, threads, stacks, waker_sites, waker_stacks, busy_ns};
    EACH_VALUE (const struct block_event, block, profile->block_events)
        if (block->block && !block->idle && block->waker_stack && call_awaits_waker(block->call))
            add_block(profile, &tally, block);
    EACH_POINTER (struct stall, stall, stalls->records) {
        if (recurs(stall) && busy_time_matters(profile, stall->timing.total_ns, stall->busy_ns))
            add_finding(profile, &tally, stall);
        g_ptr_array_unref(stall->threads);
        timing_clear(&stall->timing);
    }
}
