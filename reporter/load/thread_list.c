#include "load/thread_list.h"

#include <string.h>

#include "load/definitions.h"
#include "load/thread_state.h"

struct thread_source {
    struct thread draft;          /* what is known before the thread is added */
    bool retired;                 /* a LOG_THREAD_END has told its end */
    const struct slot_copy *slot; /* that it has now, or NULL */
    struct record_hold *left;     /* the holds that it left behind, if it is retired */
    uint32_t left_count;
    const char *java_name; /* or NULL */
    unsigned java_flags;
    uint64_t queue;
    struct thread *thread;
};

struct creation {
    uint64_t handle;
    uint64_t time_ns;
    const struct thread *creator; /* NULL: this entry is the start of `thread` */
    const struct stack *stack;
    struct thread *thread;
};

static void source_free(struct thread_source *source)
{
    g_free(source->left);
    g_free(source);
}

static struct thread_source *source_of(struct process_loader *loader, uint64_t id)
{
    struct thread_source *source =
        g_hash_table_lookup(loader->thread_sources, GSIZE_TO_POINTER(id));
    if (!source) {
        source = g_new0(struct thread_source, 1);
        source->draft.state =
            THREAD_ENDED; /* unless it has a slot; its end may have been dropped */
        g_hash_table_insert(loader->thread_sources, GSIZE_TO_POINTER(id), source);
        loader_charge(loader->run, sizeof *source + sizeof(struct thread));
    }
    return source;
}

static void note_slot(struct process_loader *loader, const struct slot_copy *copy)
{
    const struct log_slot *slot = &copy->slot;
    struct thread_source *source = source_of(loader, slot->thread);
    /* A thread that has begun to end can still lock and block, in a key's destructor. */
    bool ended = slot->ended_ns && !slot->activity.call &&
                 !(loader->run->recording->is_current && slot_copy_lives(copy));
    source->slot = copy;
    source->draft = (struct thread){
        .tid = slot->tid,
        .handle = slot->handle,
        .name = loader_text(loader->profile, (struct record_text){slot->name, sizeof slot->name}),
        .state = ended ? THREAD_ENDED : THREAD_ALIVE,
        .started_ns = loader_time(loader, slot->started_ns),
        .ended_ns = loader_time(loader, MAX(slot->ended_ns, slot->started_ns)),
    };
}

void thread_list_begin(struct process_loader *loader)
{
    loader->thread_sources = loader_new_table((GDestroyNotify)source_free);
    loader->creations = g_array_new(false, false, sizeof(struct creation));
    EACH_POINTER (const struct slot_copy, copy, loader->copy->slots) {
        if (copy->slot.thread)
            note_slot(loader, copy);
    }
}

static void note_java_thread(struct process_loader *loader, struct thread_source *source,
                             const struct record *record)
{
    if (record->texts[0].size)
        source->java_name = loader_text(loader->profile, record->texts[0]);
    source->java_flags |= record->java_thread.flags;
    source->queue = source->queue ? source->queue : record->java_thread.queue;
    loader_charge(loader->run, record->texts[0].size);
}

void thread_list_note(struct process_loader *loader, const struct record *record)
{
    struct thread_source *source = source_of(loader, record->id);
    if (record->type == LOG_JAVA_THREAD)
        note_java_thread(loader, source, record);
    if (record->type != LOG_THREAD_END || source->retired)
        return;
    uint64_t started_ns = record->thread_end.started_ns;
    source->retired = true;
    source->left = g_memdup2(record->holds, record->list_size * sizeof *record->holds);
    source->left_count = record->list_size;
    source->draft = (struct thread){
        .tid = record->thread_end.tid,
        .handle = record->thread_end.handle,
        .name = loader_text(loader->profile, record->texts[0]),
        .state = THREAD_ENDED,
        .started_ns = loader_time(loader, started_ns),
        .ended_ns = loader_time(loader, MAX(record->thread_end.ended_ns, started_ns)),
    };
    loader_charge(loader->run, record->list_size * (sizeof *record->holds + sizeof(struct held)));
}

static struct thread *add_thread(struct process_loader *loader, const struct thread *draft)
{
    struct thread *thread = profile_add_thread(loader->profile, loader->process);
    GRegex *filter = loader->run->loader->thread_filter;
    thread->tid = draft->tid;
    thread->handle = draft->handle;
    thread->name = draft->name ? draft->name : thread->name;
    thread->state = draft->state;
    thread->started_ns = MAX(draft->started_ns, loader->process->started_ns);
    thread->ended_ns = MAX(draft->ended_ns, thread->started_ns);
    thread->selected =
        loader->process->selected && (!filter || g_regex_match(filter, thread->name, 0, NULL));
    return thread;
}

static int compare_ids(const void *a, const void *b)
{
    return (a > b) - (a < b);
}

/* The first carrier that filled the scheduler tells its size. A pool that never filled up could
 * have grown, so it has no queue. */
static void declare_pools(struct process_loader *loader, const GList *ids)
{
    g_autoptr(GHashTable) full = loader_new_table(NULL);
    uint32_t carriers = 0;
    for (const GList *id = ids; id; id = id->next) {
        const struct thread_source *source = g_hash_table_lookup(loader->thread_sources, id->data);
        bool is_carrier = source->java_flags & LOG_JAVA_CARRIER;
        carriers += is_carrier;
        if (source->java_flags & LOG_JAVA_POOL_FULL &&
            g_hash_table_add(full, GSIZE_TO_POINTER(source->queue)) && is_carrier)
            loader->process->carriers = carriers;
    }
    for (const GList *id = ids; id; id = id->next) {
        const struct thread_source *source = g_hash_table_lookup(loader->thread_sources, id->data);
        if (!source->thread)
            continue;
        source->thread->is_carrier = source->java_flags & LOG_JAVA_CARRIER;
        if (g_hash_table_contains(full, GSIZE_TO_POINTER(source->queue)))
            source->thread->queue = source->queue;
    }
}

void thread_list_make(struct process_loader *loader)
{
    g_autoptr(GList) ids = g_list_sort(g_hash_table_get_keys(loader->thread_sources), compare_ids);
    for (const GList *id = ids; id; id = id->next) {
        struct thread_source *source = g_hash_table_lookup(loader->thread_sources, id->data);
        if (source->java_flags & LOG_JAVA_UNLISTED ||
            GPOINTER_TO_SIZE(id->data) & LOG_VIRTUAL_THREAD)
            continue;
        source->draft.name = source->java_name ? source->java_name : source->draft.name;
        source->thread = add_thread(loader, &source->draft);
        if (source->retired)
            thread_state_from_record(loader, source->thread, source->left, source->left_count);
        else if (source->slot)
            thread_state_from_slot(loader, source->thread, source->slot);
    }
    declare_pools(loader, ids);
}

struct thread *thread_list_find(struct process_loader *loader, uint64_t id)
{
    const struct thread_source *source =
        g_hash_table_lookup(loader->thread_sources, GSIZE_TO_POINTER(id));
    return source ? source->thread : NULL;
}

struct thread *thread_list_find_java(struct process_loader *loader, uint64_t id, uint64_t start_ns,
                                     uint64_t duration_ns)
{
    if (!(id & LOG_VIRTUAL_THREAD))
        return thread_list_find(loader, id);
    struct thread_source *source = source_of(loader, id);
    if (!source->thread) {
        source->draft = (struct thread){
            .tid = id & ~LOG_VIRTUAL_THREAD,
            .name =
                source->java_name ? source->java_name : profile_intern(loader->profile, "virtual"),
            .state = THREAD_ENDED,
            .started_ns = start_ns,
        };
        source->thread = add_thread(loader, &source->draft);
        source->thread->is_virtual = true;
    }
    source->thread->started_ns = MIN(source->thread->started_ns, start_ns);
    source->thread->ended_ns = MAX(source->thread->ended_ns, start_ns + duration_ns);
    return source->thread;
}

void thread_list_add_creation(struct process_loader *loader, const struct record *record)
{
    struct creation creation = {
        .handle = record->create.handle,
        .time_ns = loader_time(loader, record->create.time_ns),
        .creator = loader->thread,
        .stack = definitions_stack(loader->definitions, record->create.stack),
    };
    g_array_append_val(loader->creations, creation);
    loader_charge(loader->run, sizeof creation + sizeof(struct thread));
}

static int compare_creations(const void *first, const void *second)
{
    const struct creation *a = first, *b = second;
    if (a->handle != b->handle)
        return a->handle < b->handle ? -1 : 1;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static int compare_creation_times(const void *first, const void *second)
{
    const struct creation *a = first, *b = second;
    return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* Handles are reused, so a thread belongs to the last creation of its handle before it started.
 * The sort is stable, which keeps a creation ahead of a start in the same nanosecond. */
static void match_creations(struct process_loader *loader)
{
    GArray *entries = loader->creations;
    EACH_POINTER (struct thread, thread, loader->process->threads) {
        struct creation start = {thread->handle, thread->started_ns, .thread = thread};
        g_array_append_val(entries, start);
    }
    g_array_sort(entries, compare_creations);
    for (guint i = 1; i < entries->len; i++) {
        struct creation *start = &g_array_index(entries, struct creation, i), *before = start - 1;
        if (!start->creator && before->creator && before->handle == start->handle)
            before->thread = start->thread;
    }
    g_array_sort(entries, compare_creation_times);
}

void thread_list_finish(struct process_loader *loader)
{
    match_creations(loader);
    EACH_VALUE (struct creation, creation, loader->creations) {
        if (!creation->creator || creation->creator == creation->thread)
            continue;
        struct thread unseen = {
            .handle = creation->handle, .state = THREAD_UNSEEN, .started_ns = creation->time_ns};
        struct thread *thread = creation->thread ? creation->thread : add_thread(loader, &unseen);
        thread->creator = creation->creator;
        thread->created_at = creation->stack;
    }
    g_array_unref(loader->creations);
    g_hash_table_unref(loader->thread_sources);
}
