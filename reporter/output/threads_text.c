/* The thread dump as text: for each process, groups of threads that are in the same state. */
#include "analysis/wait_graph.h"
#include "output/text.h"
#include "output/threads.h"
#include "profile/words.h"

enum { NAMED_THREADS = 4, NAMED_OWNERS = 3, LISTED_HOLDS = 8, STACK_FRAMES = 16 };

/* In the order of the dump. */
enum standing {
    STANDING_CAUSE,
    STANDING_HOLDING,
    STANDING_BLOCKED,
    STANDING_RUNNING,
    STANDING_IDLE
};

struct group {
    const struct thread *first;
    const struct finding *finding; /* the hang that they cause or suffer, or NULL */
    enum standing standing;
    GPtrArray *threads;
};

struct dump {
    const struct terminal *terminal;
    const struct profile *profile;
    const struct wait_graph *graph;
    const struct finding **cause_in;  /* by thread index: an error finding, or NULL */
    const struct finding **victim_of; /* the same */
    bool show_idle;
};

/* ---- Groups ---- */

static guint hash_group(gconstpointer data)
{
    const struct thread *thread = ((const struct group *)data)->first;
    guint hash = thread->activity.stack->index;
    for (uint32_t i = 0; i < thread->held_count; i++)
        hash = hash * 31 + thread->held[i].acquired_at->index;
    return hash ^ g_direct_hash(thread->activity.lock) ^ g_direct_hash(thread->activity.peer);
}

static gboolean groups_equal(gconstpointer first, gconstpointer second)
{
    const struct group *one = first, *other = second;
    const struct thread *a = one->first, *b = other->first;
    if (one->standing != other->standing || one->finding != other->finding ||
        a->state != b->state || a->activity.call != b->activity.call ||
        a->activity.stack != b->activity.stack || a->activity.lock != b->activity.lock ||
        a->activity.peer != b->activity.peer || a->held_count != b->held_count)
        return false;
    for (uint32_t i = 0; i < a->held_count; i++)
        if (a->held[i].lock != b->held[i].lock || a->held[i].acquired_at != b->held[i].acquired_at)
            return false;
    return true;
}

static struct group classify(const struct dump *dump, const struct thread *thread)
{
    const struct finding *cause = dump->cause_in[thread->index];
    struct group group = {thread, cause ? cause : dump->victim_of[thread->index], STANDING_BLOCKED,
                          NULL};
    if (cause)
        group.standing = STANDING_CAUSE;
    else if (thread->held_count > 0)
        group.standing = STANDING_HOLDING;
    else if (thread->activity.call == CALL_NONE)
        group.standing = STANDING_RUNNING;
    else if (thread->activity.idle && !group.finding)
        group.standing = STANDING_IDLE;
    return group;
}

static void group_free(void *data)
{
    struct group *group = data;
    g_ptr_array_unref(group->threads);
    g_free(group);
}

static int compare_groups(const void *first, const void *second)
{
    const struct group *a = *(void *const *)first, *b = *(void *const *)second;
    if (a->standing != b->standing)
        return a->standing < b->standing ? -1 : 1;
    return (a->threads->len < b->threads->len) - (a->threads->len > b->threads->len);
}

static GPtrArray *make_groups(const struct dump *dump, const GPtrArray *threads)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_group, groups_equal);
    EACH_POINTER (struct thread, thread, threads) {
        struct group key = classify(dump, thread);
        struct group *group = g_hash_table_lookup(known, &key);
        if (!group) {
            group = g_memdup2(&key, sizeof key);
            group->threads = g_ptr_array_new();
            g_hash_table_add(known, group);
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group->threads, thread);
    }
    g_ptr_array_sort(groups, compare_groups);
    return groups;
}

/* ---- One group ---- */

static char *list_threads(const GPtrArray *threads, guint most)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < threads->len && i < most; i++) {
        const struct thread *thread = threads->pdata[i];
        g_string_append_printf(text, "%s%s (%u)%s", i ? ", " : "",
                               *thread->name ? thread->name : "thread", thread->tid,
                               thread->state == THREAD_ENDED ? ", which has ended" : "");
    }
    if (threads->len > most)
        g_string_append_printf(text, " and %s more", COUNT(threads->len - most));
    return g_string_free(text, false);
}

static void print_heading(const struct dump *dump, const struct group *group)
{
    g_autofree char *names = list_threads(group->threads, NAMED_THREADS);
    g_autoptr(GString) text = g_string_new(NULL);
    if (group->threads->len > 1)
        g_string_printf(text, "%s threads: ", COUNT(group->threads->len));
    g_string_append(text, names);
    if (group->finding)
        g_string_append_printf(text, " [%s%s]",
                               group->standing == STANDING_CAUSE ? "" : "victim of ",
                               finding_kind_name(group->finding->kind));
    terminal_paragraph(dump->terminal, group->standing == STANDING_CAUSE ? STYLE_RED : STYLE_BOLD,
                       2, "%s", text->str);
}

static void print_holds(const struct dump *dump, const struct thread *thread)
{
    for (uint32_t i = 0; i < thread->held_count && i < LISTED_HOLDS; i++) {
        const struct held *held = &thread->held[i];
        terminal_paragraph(dump->terminal, STYLE_YELLOW, 4, "holds %s%s, taken in %s",
                           held->lock->name, held->flags & LOG_HOLD_READ ? " to read" : "",
                           stack_site_text(held->acquired_at));
    }
    if (thread->held_count > LISTED_HOLDS)
        terminal_paragraph(dump->terminal, STYLE_DIM, 4, "... %s more in --json",
                           COUNT(thread->held_count - LISTED_HOLDS));
}

static void append_time(GString *text, const struct group *group)
{
    uint64_t least_ns = UINT64_MAX, most_ns = 0;
    EACH_POINTER (const struct thread, thread, group->threads) {
        least_ns = MIN(least_ns, thread->activity.for_ns);
        most_ns = MAX(most_ns, thread->activity.for_ns);
    }
    struct words least = words_duration(least_ns), most = words_duration(most_ns);
    if (group->first->process->end_is_estimate)
        g_string_append_printf(text, " for at least %s", least.text);
    else if (g_str_equal(least.text, most.text))
        g_string_append_printf(text, " for %s", most.text);
    else
        g_string_append_printf(text, " for %s to %s", least.text, most.text);
}

static void append_owners(GString *text, const struct dump *dump, const struct group *group)
{
    static const char *const leads[] = {[BLOCKER_HOLDER] = ", held by ",
                                        [BLOCKER_WRITER] = ", behind the writer ",
                                        [BLOCKER_JOINED] = ", until the end of ",
                                        [BLOCKER_CHILD] = ", until the end of "};
    g_autoptr(GPtrArray) owners = g_ptr_array_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    enum blocker_kind kind = BLOCKER_HOLDER;
    EACH_POINTER (const struct thread, thread, group->threads) {
        EACH_BLOCKER (blocker, dump->graph, thread) {
            if (blocker->kind != BLOCKER_MUTEX &&
                g_hash_table_add(listed, (void *)blocker->thread)) {
                g_ptr_array_add(owners, (void *)blocker->thread);
                kind = blocker->kind;
            }
        }
    }
    g_autofree char *names = list_threads(owners, NAMED_OWNERS);
    if (owners->len > 0)
        g_string_append_printf(text, "%s%s", leads[kind], names);
    else if (group->first->activity.owner_tid)
        g_string_append_printf(text, ", held by thread %u when the wait began",
                               group->first->activity.owner_tid);
}

static void print_activity(const struct dump *dump, const struct group *group)
{
    const struct activity *activity = &group->first->activity;
    if (activity->call == CALL_NONE) {
        if (group->first->state == THREAD_ALIVE)
            terminal_paragraph(dump->terminal, STYLE_PLAIN, 4,
                               "running, or in a call that lockprof does not see");
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (call_family(activity->call) == FAMILY_LOCK)
        g_string_printf(text, "waits %s %s in %s()", activity->flags & LOG_READ ? "to read" : "for",
                        activity->lock->name, call_name(activity->call));
    else
        g_string_printf(text, "%s in %s()%s%s",
                        group->standing == STANDING_IDLE ? "idle" : "blocked",
                        call_name(activity->call), activity->peer ? " on " : "",
                        activity->peer ? activity->peer : "");
    append_time(text, group);
    append_owners(text, dump, group);
    terminal_paragraph(dump->terminal, STYLE_CYAN, 4, "%s", text->str);
    text_print_stack(dump->terminal, activity->stack, 6, STACK_FRAMES);
}

static void print_folded(const struct dump *dump, const struct group *group)
{
    const struct thread *first = group->first;
    terminal_paragraph(dump->terminal, STYLE_DIM, 2, "%s (%s%s) in %s() in %s",
                       COUNTED(group->threads->len, "idle thread", "idle threads"), first->name,
                       group->threads->len > 1 ? ", ..." : "", call_name(first->activity.call),
                       stack_site_text(first->activity.stack));
}

/* ---- Processes ---- */

static void print_process(const struct dump *dump, const struct process *process,
                          const GPtrArray *threads)
{
    guint unseen = 0;
    EACH_POINTER (const struct thread, thread, process->threads)
        unseen += thread->state == THREAD_UNSEEN;
    terminal_paragraph(dump->terminal, STYLE_BOLD, 0, "%s (pid %u), %s: %s", process->command,
                       process->pid, process_state_name(process->state),
                       COUNTED(threads->len, "thread", "threads"));
    if (unseen > 0 && process->state != PROCESS_EXITED)
        terminal_paragraph(dump->terminal, STYLE_DIM, 2, "%s started, but made no recorded call.",
                           COUNTED(unseen, "more was", "more were"));
    terminal_newline(dump->terminal);

    g_autoptr(GPtrArray) groups = make_groups(dump, threads);
    bool folded = false;
    EACH_POINTER (const struct group, group, groups) {
        folded = group->standing == STANDING_IDLE && !dump->show_idle;
        if (folded) {
            print_folded(dump, group);
            continue;
        }
        print_heading(dump, group);
        print_holds(dump, group->first);
        print_activity(dump, group);
        terminal_newline(dump->terminal);
    }
    if (folded)
        terminal_newline(dump->terminal);
}

/* States each hang, and notes which threads it is about. */
static void print_hangs(const struct dump *dump)
{
    EACH_POINTER (const struct finding, finding, dump->profile->findings) {
        if (!finding_is_hang(finding))
            continue;
        terminal_paragraph(dump->terminal, STYLE_RED, 0, "%s: %s", finding_kind_name(finding->kind),
                           finding->message);
        terminal_newline(dump->terminal);
        EACH_POINTER (const struct thread, thread, finding->threads)
            dump->cause_in[thread->index] = finding;
        EACH_POINTER (const struct thread, thread, finding->victims)
            dump->victim_of[thread->index] = finding;
    }
}

void threads_print_text(const struct terminal *terminal, const struct profile *profile,
                        bool show_idle)
{
    g_autoptr(WaitGraph) graph = wait_graph_new(profile);
    g_autofree const struct finding **cause_in =
        g_new0(const struct finding *, profile->threads->len);
    g_autofree const struct finding **victim_of =
        g_new0(const struct finding *, profile->threads->len);
    struct dump dump = {terminal, profile, graph, cause_in, victim_of, show_idle};
    print_hangs(&dump);

    guint shown = 0, exited = 0;
    EACH_POINTER (const struct process, process, profile->processes) {
        g_autoptr(GPtrArray) threads = threads_to_dump(profile, process);
        if (threads->len > 0)
            print_process(&dump, process, threads);
        else
            exited += process->selected && process->state == PROCESS_EXITED && !process->execed;
        shown += threads->len;
    }
    bool filtered = profile->filters.lock || profile->filters.thread || profile->filters.pid;
    if (filtered && shown == 0)
        terminal_paragraph(terminal, STYLE_PLAIN, 0, "No thread matches the filters.");
    else if (!filtered && exited > 0)
        terminal_paragraph(terminal, shown ? STYLE_DIM : STYLE_PLAIN, 0,
                           "%s exited with no thread blocked and no lock held.",
                           COUNTED(exited, "process has", "processes have"));
}
