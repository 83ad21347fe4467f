#include "load/process_ends.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

/* How long after its recorded end a process may still write to the log. */
#define EXIT_SLACK_NS UINT64_C(1000000000)

/* Something that happened to a pid: a program started in it, or its parent saw it end. */
struct pid_event {
    uint32_t pid;
    uint64_t time_ns;
    struct process *started;
    int status;
};

/* A pid can be another process's by now, but only ours maps this log. */
static bool maps_the_log(const struct recording *recording, uint32_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%" PRIu32 "/maps", pid);
    g_autofree char *inode = g_strdup_printf(" %" PRIu64 " ", recording->header.inode);
    g_autofree char *maps = NULL;
    return g_file_get_contents(path, &maps, NULL, NULL) && strstr(maps, inode);
}

static bool is_running(const struct recording *recording, const struct process_copy *copy)
{
    /* In a copy, whole lifelines show that the process ran when the copy was made. In the file
     * itself, on another boot, they show that the machine went down. */
    if (!recording->is_current && !recording->is_copy)
        return false;
    bool has_lifelines = !(copy->process.flags & LOG_PROCESS_NO_LIFELINES);
    EACH_POINTER (const struct slot_copy, slot, copy->slots) {
        if (has_lifelines && slot_copy_lives(slot))
            return true;
    }
    /* Its living threads may not have made a recorded call yet. */
    return recording->is_current && maps_the_log(recording, copy->process.pid);
}

static void end_at(struct process *process, uint64_t time_ns)
{
    process->ended_ns = MAX(process->ended_ns, time_ns);
    process->end_is_estimate = false;
}

static void read_own_end(struct run_loader *run, struct process *process,
                         const struct process_copy *copy)
{
    const struct recording *recording = run->recording;
    process->end_is_estimate = true;
    if (copy->process.state != LOG_PROCESS_STARTED) {
        process->state = PROCESS_EXITED;
        process->execed = copy->process.state == LOG_PROCESS_EXECED;
        end_at(process, run->run->start_ns + copy->process.ended_ns);
    } else if (is_running(recording, copy)) {
        process->state = PROCESS_RUNNING;
        if (recording->is_current)
            end_at(process, run->run->start_ns + recording->now_ns);
    } else {
        process->state = PROCESS_KILLED;
    }
}

static int compare_pid_events(const void *first, const void *second)
{
    const struct pid_event *a = first, *b = second;
    if (a->pid != b->pid)
        return a->pid < b->pid ? -1 : 1;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* A process that recorded no end may have left by a raw system call. */
static void apply_next_event(struct process *process, const struct pid_event *next)
{
    const struct process *successor = next->started;
    if (successor &&
        (successor->flags & LOG_PROCESS_FORKED || successor->parent_pid != process->parent_pid ||
         next->time_ns < process->ended_ns))
        return;
    if (successor || WIFEXITED(next->status)) {
        process->state = PROCESS_EXITED;
        process->execed = successor != NULL;
    }
    end_at(process, next->time_ns);
}

static void read_ends_seen_by_others(struct run_loader *run, struct process **processes,
                                     guint count)
{
    g_autoptr(GArray) events = g_array_new(false, false, sizeof(struct pid_event));
    for (guint i = 0; i < count; i++) {
        struct pid_event start = {processes[i]->pid, processes[i]->started_ns, processes[i], 0};
        g_array_append_val(events, start);
    }
    EACH_VALUE (const struct child_end, child, run->child_ends) {
        struct pid_event end = {child->pid, child->time_ns, NULL, child->status};
        g_array_append_val(events, end);
    }
    g_array_sort(events, compare_pid_events);
    for (guint i = 1; i < events->len; i++) {
        const struct pid_event *next = &g_array_index(events, struct pid_event, i);
        struct process *process = next[-1].started;
        if (process && process->pid == next->pid && process->state == PROCESS_KILLED)
            apply_next_event(process, next);
    }
}

/* The launcher notes the time just before it kills, so the process can outlive it by a moment. */
static void read_launcher_kill(const struct run_loader *run, struct process *process)
{
    uint64_t killed_ns = run->recording->header.killed_ns;
    if (killed_ns && process->state == PROCESS_KILLED && process->end_is_estimate &&
        run->run->start_ns + killed_ns >= process->started_ns)
        end_at(process, run->run->start_ns + killed_ns);
}

/* When the kernel cuts the lifelines of a process that has long been stuck, it writes to the file.
 * If only one process can have made the last write, that is a later sign of its life. */
static void read_last_write(const struct run_loader *run, struct process **processes, guint count)
{
    uint64_t modified_ns = run->run->start_ns + run->recording->modified_ns;
    struct process *writer = NULL;
    for (guint i = 0; i < count; i++) {
        bool unseen_end = processes[i]->end_is_estimate;
        if (unseen_end ? writer != NULL : processes[i]->ended_ns + EXIT_SLACK_NS >= modified_ns)
            return;
        writer = unseen_end ? processes[i] : writer;
    }
    if (writer)
        writer->ended_ns = MAX(writer->ended_ns, modified_ns);
}

void process_ends_settle(struct run_loader *run, struct process **processes)
{
    const GPtrArray *copies = run->recording->processes;
    for (guint i = 0; i < copies->len; i++)
        read_own_end(run, processes[i], copies->pdata[i]);
    read_ends_seen_by_others(run, processes, copies->len);
    for (guint i = 0; i < copies->len; i++)
        read_launcher_kill(run, processes[i]);
    read_last_write(run, processes, copies->len);
    for (guint i = 0; i < copies->len; i++) {
        run->run->end_ns = MAX(run->run->end_ns, processes[i]->ended_ns);
        run->run->running |= processes[i]->state == PROCESS_RUNNING;
        EACH_POINTER (struct thread, thread, processes[i]->threads) {
            if (thread->state != THREAD_ENDED)
                thread->ended_ns = processes[i]->ended_ns;
        }
    }
}
