#include <signal.h>

#include "analysis/analysis.h"
#include "log/draft.h"

enum { LOCK = 0x14000, SHARED_LOCK = 0x77 };

#define WAIT(profile, i) (&g_array_index((profile)->wait_events, struct wait_event, i))
#define HOLD(profile, i) (&g_array_index((profile)->hold_events, struct hold_event, i))
#define BLOCK(profile, i) (&g_array_index((profile)->block_events, struct block_event, i))
#define PROCESS(profile, i) ((struct process *)(profile)->processes->pdata[i])
#define THREAD(profile, i) ((struct thread *)(profile)->threads->pdata[i])

static void put_wait(struct draft_slot *slot, uint64_t start_ns, uint64_t duration_ns,
                     uint64_t lock)
{
    PUT(slot, LOG_WAIT, start_ns, duration_ns, lock, GLOBAL_ORIGIN, CALL_PTHREAD_MUTEX_LOCK, 0, 1);
}

/* Its main thread has held the lock from 100 ms and slept from 200; a worker waits from 300. */
static struct draft_process *add_stuck_process(struct draft *draft, uint32_t pid)
{
    struct draft_process *process = draft_process(draft, pid);
    process->fields.state = LOG_PROCESS_STARTED;
    process->fields.ended_ns = 0;
    draft_main(process)->held[0] = (struct log_held){.lock = LOCK,
                                                     .site = 0x10250,
                                                     .origin = GLOBAL_ORIGIN,
                                                     .flags = LOG_HOLD_SINCE | LOG_HOLD_EXACT,
                                                     .since_ns = 100 * MS};
    draft_main(process)->fields.activity =
        (struct log_activity){.call = CALL_SLEEP, .stack = 3, .since_ns = 200 * MS};
    draft_slot(process, 2, "worker")->fields.activity =
        (struct log_activity){.call = CALL_PTHREAD_MUTEX_LOCK,
                              .stack = 4,
                              .since_ns = 300 * MS,
                              .lock = LOCK,
                              .origin = GLOBAL_ORIGIN};
    return process;
}

Test(events, unfinished_ones_last_until_the_launcher_kills)
{
    struct draft *draft = draft_new();
    add_stuck_process(draft, 100);
    draft->header.killed_ns = 5000 * MS;
    struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
    assert_figure(PROCESS(profile, 0)->state, PROCESS_KILLED);
    cr_assert_not(PROCESS(profile, 0)->end_is_estimate);
    assert_figure(profile->duration_ns, 5000 * MS);
    assert_figure(WAIT(profile, 0)->duration_ns, 4700 * MS);
    assert_figure(BLOCK(profile, 0)->duration_ns, 4800 * MS);
    assert_figure(BLOCK(profile, 0)->held_count, 1);
    assert_figure(HOLD(profile, 0)->duration_ns, 4900 * MS);
    assert_figure(HOLD(profile, 0)->instance, WAIT(profile, 0)->instance);
    cr_assert(WAIT(profile, 0)->flags & HOLD(profile, 0)->flags & BLOCK(profile, 0)->flags &
              EVENT_UNFINISHED);
    cr_assert_str_eq(stack_site_text(HOLD(profile, 0)->acquired_at), "app+0x250");
    assert_figure(lock_named(profile, GLOBAL_NAME)->hold.total_ns, 4900 * MS);
}

Test(events, a_process_ends_when_its_parent_saw_it_end_else_at_its_last_sign_of_life)
{
    struct draft *draft = draft_new();
    struct draft_slot *parent = draft_main(draft_process(draft, 100));
    for (uint32_t pid = 200; pid <= 400; pid += 100)
        add_stuck_process(draft, pid);
    PUT(parent, LOG_CHILD_END, 700 * MS, 200, SIGKILL);
    PUT(parent, LOG_CHILD_END, 800 * MS, 300, 3 << 8);
    struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
    assert_figure(PROCESS(profile, 1)->state, PROCESS_KILLED);
    assert_figure(PROCESS(profile, 1)->ended_ns, 700 * MS);
    assert_figure(PROCESS(profile, 2)->state, PROCESS_EXITED);
    assert_figure(PROCESS(profile, 3)->ended_ns, 300 * MS);
    cr_assert(PROCESS(profile, 3)->end_is_estimate);
}

Test(events, a_copy_of_a_live_log_shows_the_process_running)
{
    struct draft *draft = draft_new();
    draft_main(add_stuck_process(draft, 100))->fields.lifeline.word = 100;
    struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
    assert_figure(PROCESS(profile, 0)->state, PROCESS_RUNNING);
    cr_assert(PROCESS(profile, 0)->end_is_estimate);
}

Test(events, only_a_shared_lock_is_one_instance_in_two_processes)
{
    struct draft *draft = draft_new();
    for (uint32_t i = 0; i < 2; i++) {
        struct draft_slot *slot = draft_main(draft_process(draft, 100 + i));
        put_wait(slot, (10 + i) * MS, US, SHARED_LOCK);
        put_wait(slot, (1 + i) * MS, US, LOCK);
    }
    struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
    cr_assert_neq(WAIT(profile, 0)->instance, WAIT(profile, 1)->instance);
    assert_figure(WAIT(profile, 2)->instance, WAIT(profile, 3)->instance);
}

Test(events, a_shared_lock_has_one_row_though_each_process_first_takes_it_elsewhere)
{
    enum { OTHER_ORIGIN = 4 };
    struct draft *draft = draft_new();
    struct draft_slot *first = draft_main(draft_process(draft, 100));
    PUT(first, LOG_HOLD, MS, MS, SHARED_LOCK, HEAP_ORIGIN, 0, 1, 1, 1, MS);
    struct draft_process *child = draft_process(draft, 200);
    PUT(draft_main(child), LOG_ORIGIN, OTHER_ORIGIN, LOG_MUTEX, 0, 2, 0, 0, 0);
    PUT(draft_slot(child, 2, ""), LOG_WAIT, MS, MS, SHARED_LOCK, OTHER_ORIGIN, CALL_MTX_LOCK, 0, 2);
    first->counters[HEAP_ORIGIN] = draft_main(child)->counters[OTHER_ORIGIN] = draft_counter(5);
    first->counters[HEAP_ORIGIN + 1] = draft_counter(1);
    draft_main(child)->counters[OTHER_ORIGIN + 1] = draft_counter(1);

    struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
    assert_figure(profile->locks->len, 1);
    assert_figure(lock_named(profile, HEAP_NAME)->acquisitions, 10);
    assert_figure(lock_named(profile, HEAP_NAME)->instances, 1);
}

Test(events, a_thread_whose_end_was_dropped_has_still_ended)
{
    struct draft *draft = draft_new();
    struct draft_slot *slot = draft_slot(draft_process(draft, 100), 3, "second");
    PUT(slot, LOG_THREAD, 2);
    assert_figure(THREAD(LOAD(ARGS(draft_save(draft, "run"))), 1)->state, THREAD_ENDED);
}

Test(events, a_reused_slot_and_handle_keep_their_threads_apart)
{
    struct draft *draft = draft_new();
    struct draft_process *process = draft_process(draft, 100);
    struct draft_slot *slot = draft_slot(process, 3, "second");
    slot->fields.started_ns = 31 * MS;
    uint64_t handle = slot->fields.handle;
    for (uint64_t stack = 1; stack <= 3; stack++)
        PUT(draft_main(process), LOG_THREAD_CREATE, stack * 10 * MS, handle, stack);
    PUT(slot, LOG_THREAD, 2);
    put_wait(slot, 12 * MS, MS, LOCK);
    PUT_WITH_TEXT(slot, LOG_THREAD_END, "first", 5, 2, 101, handle, 11 * MS, 15 * MS, 1, LOCK,
                  GLOBAL_ORIGIN, 0, 2, 0);
    PUT(slot, LOG_THREAD, 3);
    put_wait(slot, 32 * MS, MS, LOCK);

    struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
    assert_figure(profile->threads->len, 4);
    cr_assert_str_eq(WAIT(profile, 0)->thread->name, "first");
    cr_assert_str_eq(WAIT(profile, 1)->thread->name, "second");
    assert_figure(THREAD(profile, 1)->state, THREAD_ENDED);
    assert_figure(THREAD(profile, 1)->held_count, 1);
    cr_assert_str_eq(stack_site_text(THREAD(profile, 1)->created_at), "app+0x100");
    cr_assert_str_eq(stack_site_text(THREAD(profile, 2)->created_at), "app+0x300");
    assert_figure(THREAD(profile, 3)->state, THREAD_UNSEEN);
}

Test(events, a_failed_exec_is_no_spawn)
{
    struct draft *draft = draft_new();
    struct draft_slot *slot = draft_main(draft_process(draft, 100));
    PUT_WITH_TEXT(slot, LOG_SPAWN, "/absent/sh", 2, MS, 100);
    PUT_WITH_TEXT(slot, LOG_SPAWN, "", 2, 2 * MS, 100);
    PUT_WITH_TEXT(slot, LOG_SPAWN, "/bin/sh", 2, 3 * MS, 100);
    struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
    assert_figure(profile->spawn_events->len, 1);
    cr_assert_str_eq(g_array_index(profile->spawn_events, struct spawn_event, 0).path, "/bin/sh");
}

Test(events, a_child_of_a_live_run_that_is_between_programs_is_no_blind_spot)
{
    for (int running = 0; running < 2; running++) {
        struct draft *draft = draft_new();
        draft_main(add_stuck_process(draft, 100))->fields.lifeline.word = running ? 100 : 0;
        struct draft_process *child = draft_process(draft, 200);
        child->fields.state = LOG_PROCESS_EXECED;
        PUT_WITH_TEXT(draft_main(child), LOG_SPAWN, "/absent/tool", 2, 1000 * MS, 200);
        struct profile *profile = LOAD(ARGS(draft_save(draft, "run")));
        analysis_run(profile);
        int blind_spots = 0;
        EACH_POINTER (const struct finding, finding, profile->findings)
            blind_spots += strstr(finding->message, "/absent/tool") != NULL;
        assert_figure(blind_spots, !running);
    }
}

Test(filters, from_and_to_cut_each_run_from_its_own_start)
{
    struct draft *draft = draft_new();
    struct draft_slot *slot = draft_main(draft_process(draft, 100));
    for (uint64_t start_ns = 0; start_ns < 1000 * MS; start_ns += 200 * MS) {
        put_wait(slot, start_ns, 100 * MS, LOCK);
        PUT(slot, LOG_TRACED_HOLD, start_ns, 100 * MS, LOCK, GLOBAL_ORIGIN, 0, 1);
    }
    struct profile *profile = LOAD(ARGS(draft_save(draft, "a"), draft_save(draft, "b")),
                                   .filters = {.from_ns = 250 * MS, .to_ns = 620 * MS});
    assert_figure(profile->duration_ns, 2 * 370 * MS);
    assert_figure(profile->wait_events->len, 6);
    assert_figure(WAIT(profile, 0)->duration_ns, 50 * MS);
    assert_figure(WAIT(profile, 2)->duration_ns, 20 * MS);
    assert_figure(WAIT(profile, 3)->start_ns, 1250 * MS);
    assert_figure(lock_named(profile, GLOBAL_NAME)->hold.total_ns, 2 * 170 * MS);
}

Test(filters, thread_and_pid_hide_events_and_leave_out_counts)
{
    struct draft *draft = draft_new();
    for (uint32_t i = 0; i < 2; i++) {
        struct draft_process *process = draft_process(draft, 100 * (i + 1));
        struct draft_slot *slots[] = {draft_main(process), draft_slot(process, 2, "worker-1")};
        for (uint32_t j = 0; j < 2; j++) {
            put_wait(slots[j], (2 * i + j) * MS, US, LOCK);
            slots[j]->counters[GLOBAL_ORIGIN] = draft_counter(1 << (2 * i + j));
        }
    }
    struct profile *profile =
        LOAD(ARGS(draft_save(draft, "run")), .filters = {.thread = "^work", .pid = 200});
    assert_figure(lock_named(profile, GLOBAL_NAME)->acquisitions, 8);
    for (int i = 0; i < 4; i++)
        assert_figure(WAIT(profile, i)->flags & EVENT_HIDDEN, i == 3 ? 0 : EVENT_HIDDEN);
}

Test(filters, impossible_ones_are_refused_by_name)
{
    struct draft *draft = draft_new();
    draft_process(draft, 100);
    const char *run = draft_save(draft, "run");
    assert_contains(LOAD_ERROR(ARGS(run), .filters.min_pin_ns = US), "LOCKPROF_MIN_BLOCK");
    assert_contains(LOAD_ERROR(ARGS(run), .filters.lock = "("), "--lock");
    assert_contains(LOAD_ERROR(ARGS(run), .filters.pid = 7), "--pid 7");
    assert_contains(LOAD_ERROR(ARGS(run), .filters.from_ns = 2000 * MS), "lasted 1.0 s");
    assert_contains(warnings_of(LOAD(ARGS(run), .filters.thread = "nobody")), "matches no thread");
    assert_figure(LOAD(ARGS(run), .filters.min_pin_ns = MS)->min_pin_ns, MS);
}
