/* `threads --json`. */
#include "analysis/wait_graph.h"
#include "output/json.h"
#include "output/threads.h"

static json_t *owners_json(const struct wait_graph *graph, const struct thread *thread)
{
    json_t *owners = json_array();
    EACH_BLOCKER (blocker, graph, thread)
        if (blocker->kind != BLOCKER_MUTEX)
            json_array_append_new(owners, json_integer(blocker->thread->tid));
    return owners;
}

static json_t *blocked_json(const struct wait_graph *graph, const struct thread *thread)
{
    const struct activity *activity = &thread->activity;
    if (activity->call == CALL_NONE)
        return json_null();
    bool waits = call_family(activity->call) == FAMILY_LOCK;
    return json_pack("{ss so so so so sb sb so}", "call", call_name(activity->call), "lock",
                     report_json_text(waits ? activity->lock->name : NULL), "peer",
                     report_json_text(activity->peer), "for_ns",
                     report_json_figure(activity->for_ns), "waits_for", owners_json(graph, thread),
                     "timed", (activity->flags & LOG_TIMED) != 0, "idle", activity->idle, "stack",
                     report_json_stack(activity->stack));
}

static json_t *thread_json(const struct wait_graph *graph, const struct thread *thread)
{
    json_t *holds = json_array(), *acquired_at = json_array();
    for (uint32_t i = 0; i < thread->held_count; i++) {
        json_array_append_new(holds, json_string(thread->held[i].lock->name));
        json_array_append_new(acquired_at, report_json_stack(thread->held[i].acquired_at));
    }
    const char *state =
        thread->state == THREAD_ENDED ? "ended" : process_state_name(thread->process->state);
    return json_pack("{sI sI ss ss so so so}", "pid", (json_int_t)thread->process->pid, "tid",
                     (json_int_t)thread->tid, "name", thread->name, "state", state, "holds", holds,
                     "acquired_at", acquired_at, "blocked", blocked_json(graph, thread));
}

/* A thread at a time, so that a dump of many takes little memory. */
void threads_write_json(FILE *file, const struct profile *profile)
{
    g_autoptr(WaitGraph) graph = wait_graph_new(profile);
    const char *separator = "\n";
    fputs("{\"threads\": [", file);
    EACH_POINTER (const struct process, process, profile->processes) {
        g_autoptr(GPtrArray) threads = threads_to_dump(profile, process);
        EACH_POINTER (const struct thread, thread, threads) {
            json_t *object = thread_json(graph, thread);
            fputs(separator, file);
            json_dumpf(object, file, 0);
            json_decref(object);
            separator = ",\n";
        }
    }
    fputs("\n]}\n", file);
}
