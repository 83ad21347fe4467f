/* Chrome's JSON trace format, which Perfetto opens. Events are streamed, one on each line. */
#include <inttypes.h>
#include <jansson.h>

#include "output/exports.h"

#include "symbols/bisect.h"

/* Linux gives no process or thread an id from here up. */
enum { FIRST_SPARE_ID = 1 << 22 };
/* How many holds to look back through for the one that a waiter was let in by. */
enum { RELEASE_SEARCH = 8 };

struct track {
    uint32_t pid;
    uint32_t tid;
};

/* A track's slices must nest, so holds of a row that overlap go on further lanes. */
struct lane {
    struct track track;
    uint64_t free_ns;
};

struct drawn_hold {
    const struct hold_event *hold;
    struct track track;
};

struct trace {
    FILE *file;
    const struct profile *profile;
    struct export_options options;
    uint64_t origin_ns;
    uint32_t next_spare_id;
    uint64_t arrows;
    bool started;
    uint32_t *pids;        /* by a process's index; 0 until it is named */
    struct track *threads; /* by a thread's index; zero until it is named */
    GHashTable *used_pids;
    GHashTable *quoted; /* a string that outlasts the trace -> its JSON */
    GArray *holds;      /* struct drawn_hold, by instance and then time */
};

static char *quote_new(const char *text)
{
    json_t *string = json_string(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    return quoted;
}

static const char *quote(struct trace *trace, const char *text)
{
    if (!text)
        return "null";
    char *quoted = g_hash_table_lookup(trace->quoted, text);
    if (!quoted)
        g_hash_table_insert(trace->quoted, (void *)text, quoted = quote_new(text));
    return quoted;
}

static bool wants(const struct trace *trace, enum view view)
{
    return trace->options.view == VIEW_COUNT || trace->options.view == view;
}

/* The format counts in microseconds. */
static void write_time(struct trace *trace, const char *key, uint64_t ns)
{
    fprintf(trace->file, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, ns / 1000, ns % 1000);
}

static void begin_event(struct trace *trace, char phase, struct track track, const char *category,
                        const char *name, uint64_t time_ns)
{
    fprintf(trace->file, "%s\n{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"cat\":\"%s\",\"name\":%s",
            trace->started ? "," : "", phase, track.pid, track.tid, category, quote(trace, name));
    write_time(trace, "ts", time_ns - MIN(time_ns, trace->origin_ns));
    trace->started = true;
}

/* Leaves the slice's arguments open, after "at". */
static void begin_slice(struct trace *trace, struct track track, const char *category,
                        const char *name, uint64_t start_ns, uint64_t duration_ns,
                        const struct stack *stack)
{
    begin_event(trace, 'X', track, category, name, start_ns);
    write_time(trace, "dur", duration_ns);
    fprintf(trace->file, ",\"args\":{\"at\":%s", quote(trace, stack_site_text(stack)));
}

static void write_argument(struct trace *trace, const char *key, const char *text)
{
    if (text)
        fprintf(trace->file, ",\"%s\":%s", key, quote(trace, text));
}

static void end_slice(struct trace *trace, uint16_t flags)
{
    fputs(flags & EVENT_UNFINISHED ? ",\"unfinished\":true}}" : "}}", trace->file);
}

static void write_name(struct trace *trace, struct track track, const char *what, const char *name)
{
    g_autofree char *quoted = quote_new(name);
    begin_event(trace, 'M', track, "__metadata", what, 0);
    fprintf(trace->file, ",\"args\":{\"name\":%s}}", quoted);
}

/* An exec, another run or another container can bring the same pid again. */
static uint32_t process_pid(struct trace *trace, const struct process *process)
{
    uint32_t *pid = &trace->pids[process->index];
    if (!*pid) {
        bool unused = g_hash_table_add(trace->used_pids, GUINT_TO_POINTER(process->pid));
        *pid = unused && process->pid ? process->pid : trace->next_spare_id++;
        write_name(trace, (struct track){*pid, *pid}, "process_name", process->command);
    }
    return *pid;
}

static struct track thread_track(struct trace *trace, const struct thread *thread)
{
    struct track *track = &trace->threads[thread->index];
    if (!track->pid) {
        track->pid = process_pid(trace, thread->process);
        track->tid = track->pid == thread->process->pid && !thread->is_virtual
                         ? thread->tid
                         : trace->next_spare_id++;
        write_name(trace, *track, "thread_name", thread->name);
    }
    return *track;
}

/* Each end attaches to the slice that covers its time. */
static void write_arrow(struct trace *trace, const char *name, struct track from, uint64_t from_ns,
                        struct track to, uint64_t to_ns)
{
    trace->arrows++;
    begin_event(trace, 's', from, "arrow", name, from_ns);
    fprintf(trace->file, ",\"id\":%" PRIu64 "}", trace->arrows);
    begin_event(trace, 'f', to, "arrow", name, to_ns);
    fprintf(trace->file, ",\"id\":%" PRIu64 ",\"bp\":\"e\"}", trace->arrows);
}

static struct track claim_lane(struct trace *trace, GArray *lanes, const struct hold_event *hold)
{
    guint free = 0;
    while (free < lanes->len && g_array_index(lanes, struct lane, free).free_ns > hold->start_ns)
        free++;
    if (free == lanes->len) {
        struct lane added = {.track = {FIRST_SPARE_ID, trace->next_spare_id++}};
        g_array_append_val(lanes, added);
        g_autofree char *numbered = g_strdup_printf("%s #%u", hold->lock->name, lanes->len);
        write_name(trace, added.track, "thread_name", free ? numbered : hold->lock->name);
    }
    struct lane *lane = &g_array_index(lanes, struct lane, free);
    lane->free_ns = hold->start_ns + hold->duration_ns;
    return lane->track;
}

static int by_start(gconstpointer first, gconstpointer second)
{
    const struct hold_event *a = ((const struct drawn_hold *)first)->hold;
    const struct hold_event *b = ((const struct drawn_hold *)second)->hold;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static int by_instance(gconstpointer first, gconstpointer second)
{
    const struct hold_event *a = ((const struct drawn_hold *)first)->hold;
    const struct hold_event *b = ((const struct drawn_hold *)second)->hold;
    return (a->instance > b->instance) - (a->instance < b->instance);
}

static void write_holds(struct trace *trace)
{
    EACH_VALUE (const struct hold_event, hold, trace->profile->hold_events) {
        struct drawn_hold drawn = {.hold = hold};
        if (hold->lock->wait.count && hold->duration_ns)
            g_array_append_val(trace->holds, drawn);
    }
    if (trace->holds->len)
        write_name(trace, (struct track){FIRST_SPARE_ID, FIRST_SPARE_ID}, "process_name", "Locks");
    g_array_sort(trace->holds, by_start);

    g_autoptr(GHashTable) lanes_of_lock =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    EACH_VALUE (struct drawn_hold, drawn, trace->holds) {
        const struct hold_event *hold = drawn->hold;
        GArray *lanes = g_hash_table_lookup(lanes_of_lock, hold->lock);
        if (!lanes) {
            lanes = g_array_new(FALSE, FALSE, sizeof(struct lane));
            g_hash_table_insert(lanes_of_lock, hold->lock, lanes);
        }
        drawn->track = claim_lane(trace, lanes, hold);
        const struct stack *stack = hold->acquired_at->depth ? hold->acquired_at : hold->stack;
        const struct frame *site = stack_site(stack);
        begin_slice(trace, drawn->track, "hold", site ? site->short_name : "held", hold->start_ns,
                    hold->duration_ns, stack);
        write_argument(trace, "lock", hold->lock->name);
        write_argument(trace, "thread", hold->thread->name);
        fprintf(trace->file, ",\"tid\":%u,\"holds\":%u,\"blamed_ns\":%" PRIu64, hold->thread->tid,
                hold->count, hold->blamed_ns);
        end_slice(trace, hold->flags);
    }
    g_array_sort(trace->holds, by_instance); /* stable, so still by time within each */
}

/* In the order of the holds: by lock, then by time. */
static bool starts_before_end(const struct hold_event *hold, const struct wait_event *wait)
{
    return hold->instance == wait->instance ? hold->start_ns < wait->start_ns + wait->duration_ns
                                            : hold->instance < wait->instance;
}

/* Of the holds that overlap the wait, the one that ended last. */
static const struct drawn_hold *find_release(const GArray *holds, const struct wait_event *wait)
{
    size_t low = BISECT(holds->len, i,
                        starts_before_end(g_array_index(holds, struct drawn_hold, i).hold, wait));
    const struct drawn_hold *last = NULL;
    uint64_t last_ns = wait->start_ns;
    for (guint i = low; i > 0 && low - i < RELEASE_SEARCH; i--) {
        const struct drawn_hold *drawn = &g_array_index(holds, struct drawn_hold, i - 1);
        const struct hold_event *hold = drawn->hold;
        bool shared = (hold->flags & LOG_HOLD_READ) && (wait->flags & LOG_READ);
        if (hold->instance == wait->instance && hold->thread != wait->thread && !shared &&
            hold->start_ns + hold->duration_ns > last_ns) {
            last = drawn;
            last_ns = hold->start_ns + hold->duration_ns;
        }
    }
    return last;
}

static void write_wait(struct trace *trace, const struct wait_event *wait)
{
    struct track track = thread_track(trace, wait->thread);
    begin_slice(trace, track, "wait", wait->lock->name, wait->start_ns, wait->duration_ns,
                wait->stack);
    write_argument(trace, "call", call_name(wait->call));
    end_slice(trace, wait->flags);

    const struct drawn_hold *release = find_release(trace->holds, wait);
    if (!release || !wait->duration_ns || (wait->flags & (LOG_GAVE_UP | EVENT_UNFINISHED)))
        return;
    uint64_t woken_ns = wait->start_ns + wait->duration_ns - 1;
    uint64_t released_ns = release->hold->start_ns + release->hold->duration_ns - 1;
    write_arrow(trace, "release", release->track, MIN(released_ns, woken_ns), track, woken_ns);
}

static void write_wake(struct trace *trace, const struct block_event *block)
{
    uint64_t end_ns = block->start_ns + block->duration_ns;
    if (!block->waker || !block->waker->selected || !block->waker_stack ||
        block->woken_ns < block->start_ns || block->woken_ns >= end_ns)
        return;
    struct track waker = thread_track(trace, block->waker);
    begin_slice(trace, waker, "wake", "wake", block->woken_ns, 1, block->waker_stack);
    end_slice(trace, 0);
    write_arrow(trace, "wake", waker, block->woken_ns, thread_track(trace, block->thread),
                end_ns - 1);
}

static void write_block(struct trace *trace, const struct block_event *block)
{
    bool idle = block->block && block->block->idle;
    if (!wants(trace, block->pin ? VIEW_PINS : VIEW_BLOCKS) || (idle && !trace->options.idle))
        return;
    const char *category = block->pin ? "pin" : idle ? "idle" : "block";
    begin_slice(trace, thread_track(trace, block->thread), category, call_name(block->call),
                block->start_ns, block->duration_ns, block->stack);
    write_argument(trace, "peer", block->peer);
    if (block->pin && block->pin->lock)
        write_argument(trace, "lock", block->pin->lock->name);
    end_slice(trace, block->flags);
    write_wake(trace, block);
}

void trace_write(FILE *file, const struct profile *profile, struct export_options options)
{
    const struct run *first = profile->runs->len ? profile->runs->pdata[0] : NULL;
    g_autoptr(GHashTable) used_pids = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) quoted = g_hash_table_new_full(NULL, NULL, NULL, free);
    g_autoptr(GArray) holds = g_array_new(FALSE, FALSE, sizeof(struct drawn_hold));
    struct trace trace = {.file = file,
                          .profile = profile,
                          .options = options,
                          .origin_ns = first ? first->start_ns : 0,
                          .next_spare_id = FIRST_SPARE_ID + 1,
                          .pids = g_new0(uint32_t, profile->processes->len),
                          .threads = g_new0(struct track, profile->threads->len),
                          .used_pids = used_pids,
                          .quoted = quoted,
                          .holds = holds};

    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", file);
    if (wants(&trace, VIEW_HOLDS) || wants(&trace, VIEW_BLAME))
        write_holds(&trace);
    if (wants(&trace, VIEW_WAITS))
        EACH_VALUE (const struct wait_event, wait, profile->wait_events)
            write_wait(&trace, wait);
    EACH_VALUE (const struct block_event, block, profile->block_events)
        write_block(&trace, block);
    fputs("\n]}\n", file);
    g_free(trace.pids);
    g_free(trace.threads);
}
