/* Profiles made by hand: evidence that only a runtime can give, and cases that rest on a scheduler.
 */
#include <criterion/criterion.h>

#include "analysis/detectors.h"
#include "support/text.h"

enum { MS = 1000 * 1000, LIFE_NS = 2000 * MS };

static struct profile *profile;
static struct process *process;
static struct lock *job_lock;

static void begin(void)
{
    static const struct run run = {.end_ns = LIFE_NS};
    profile = profile_new();
    profile->duration_ns = LIFE_NS;
    process = profile_add_process(profile, &run);
    process->pid = 1;
    process->state = PROCESS_KILLED;
    process->ended_ns = LIFE_NS;
    job_lock = profile_lock(profile, "job_lock", "job_lock", LOCK_MUTEX);
}

static void end(void)
{
    profile_free(profile);
}

TestSuite(model, .init = begin, .fini = end);

static const struct stack *in(const char *function)
{
    const struct frame *frame = profile_frame(profile, &(struct frame){.function = function});
    return profile_stack(profile, &frame, 1);
}

static struct thread *add_thread(const char *name)
{
    struct thread *thread = profile_add_thread(profile, process);
    thread->name = profile_intern(profile, name);
    thread->tid = 2 + thread->index;
    thread->ended_ns = LIFE_NS;
    return thread;
}

static const struct finding *the_finding(enum finding_kind kind)
{
    cr_assert_eq(profile->findings->len, 1);
    const struct finding *finding = profile->findings->pdata[0];
    cr_assert_eq(finding->kind, kind);
    return finding;
}

static void add_workers(const char *name, int count, uint64_t queue, uint64_t awaited_queue)
{
    for (int i = 0; i < count; i++) {
        struct thread *worker = add_thread(name);
        worker->queue = queue;
        if (awaited_queue)
            worker->activity = (struct activity){.call = CALL_FUTEX,
                                                 .stack = in(name),
                                                 .object = 100 + worker->index,
                                                 .awaited_queue = awaited_queue};
    }
}

Test(model, a_pool_that_the_runtime_names_starves)
{
    add_workers("pages", 8, 1, 1);
    add_workers("requests", 200, 2, 1);
    detect_starved_pools(profile);
    const struct finding *finding = the_finding(FINDING_POOL_STARVATION);
    cr_assert_eq(finding->threads->len, 8);
    cr_assert_eq(finding->victims->len, 200);
    assert_contains(finding->message, "\"requests\"");
}

Test(model, a_pool_that_the_runtime_names_is_healthy_with_a_free_worker)
{
    add_workers("pages", 7, 1, 1);
    add_workers("pages", 1, 1, 0);
    detect_starved_pools(profile);
    cr_assert_eq(profile->findings->len, 0);
}

Test(model, a_cycle_of_a_hundred_thousand_threads_is_one_deadlock)
{
    enum { THREADS = 100000 };
    for (uint32_t i = 0; i < THREADS; i++) {
        struct thread *thread = add_thread("diner");
        thread->held = profile_alloc(profile, sizeof *thread->held);
        *thread->held = (struct held){job_lock, in("take_left"), .instance = 1 + i};
        thread->held_count = 1;
        thread->activity = (struct activity){.call = CALL_PTHREAD_MUTEX_LOCK,
                                             .stack = in("take_right"),
                                             .lock = job_lock,
                                             .instance = 1 + (i + 1) % THREADS};
    }
    detect_deadlocks(profile);
    const struct finding *finding = the_finding(FINDING_DEADLOCK);
    cr_assert_eq(finding->threads->len, THREADS);
    cr_assert_eq(finding->evidence->len, 2);
}

static void add_holds(struct thread *thread, uint64_t from_ns, int count, uint64_t held_ns)
{
    for (int i = 0; i < count; i++) {
        struct hold_event hold = {.start_ns = from_ns + (uint64_t)i * 5 * MS,
                                  .duration_ns = held_ns,
                                  .held_ns = held_ns,
                                  .thread = thread,
                                  .lock = job_lock,
                                  .acquired_at = in(thread->name),
                                  .instance = 1,
                                  .count = 1};
        g_array_append_val(profile->hold_events, hold);
    }
}

/* Waits 500 ms while another thread takes the lock 100 times. */
static struct thread *add_loser(uint64_t each_held_ns)
{
    struct thread *loser = add_thread("loser");
    struct wait_event wait = {.duration_ns = 500 * MS,
                              .thread = loser,
                              .lock = job_lock,
                              .stack = in("loser"),
                              .instance = 1,
                              .call = CALL_PTHREAD_MUTEX_LOCK};
    g_array_append_val(profile->wait_events, wait);
    add_holds(add_thread("hog"), 1, 100, each_held_ns);
    return loser;
}

Test(model, a_thread_that_keeps_losing_a_mutex_starves)
{
    add_loser(4 * MS);
    detect_lock_starvation(profile);
    assert_contains(the_finding(FINDING_LOCK_STARVATION)->message, "100 times, as in hog");
}

Test(model, a_thread_that_gets_its_share_later_does_not_starve)
{
    add_holds(add_loser(4 * MS), 500 * MS, 100, 4 * MS);
    detect_lock_starvation(profile);
    cr_assert_eq(profile->findings->len, 0);
}

Test(model, a_thread_that_lacked_only_a_processor_does_not_starve)
{
    add_loser(MS / 10);
    detect_lock_starvation(profile);
    cr_assert_eq(profile->findings->len, 0);
}

static void add_yields(uint64_t duration_ns, uint64_t attempts)
{
    struct spin_event spin = {.duration_ns = duration_ns,
                              .thread = add_thread("eager"),
                              .call = CALL_SCHED_YIELD,
                              .stack = in("await_flag"),
                              .attempts = attempts};
    g_array_append_val(profile->spin_events, spin);
    detect_spinning(profile);
}

Test(model, a_tight_loop_of_yields_spins)
{
    add_yields(500 * MS, 400000);
    assert_contains(the_finding(FINDING_SPIN)->message,
                    "400,000 calls to sched_yield() in await_flag");
}

Test(model, yields_between_work_do_not_spin)
{
    add_yields(500 * MS, 500);
    cr_assert_eq(profile->findings->len, 0);
}

Test(model, a_brief_loop_in_a_long_run_does_not_spin)
{
    add_yields(60 * MS, 50000);
    cr_assert_eq(profile->findings->len, 0);
}

Test(model, a_full_log_is_one_blind_spot_for_all_processes_of_a_program)
{
    process->executable = "/srv/app";
    process->flags = LOG_PROCESS_AT_MAX_SIZE;
    struct process *child = profile_add_process(profile, process->run);
    child->executable = process->executable;
    child->flags = process->flags;
    detect_blind_spots(profile);
    assert_contains(the_finding(FINDING_BLIND_SPOT)->fix, "LOCKPROF_MAX_SIZE");
}
