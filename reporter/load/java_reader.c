#include "load/java_reader.h"

#include "load/definitions.h"
#include "load/java_sightings.h"
#include "load/thread_list.h"

struct java_reader {
    guint first_wait;
    GHashTable *requests; /* by request_key: 1 + the index of its wait */
    struct java_sightings *sightings;
};

static struct java_reader *reader_of(struct process_loader *loader)
{
    if (!loader->java) {
        loader->java = g_new(struct java_reader, 1);
        *loader->java = (struct java_reader){loader->profile->wait_events->len,
                                             loader_new_table(NULL), java_sightings_new(loader)};
    }
    return loader->java;
}

static void *request_key(const struct thread *thread, uint64_t start_ns)
{
    return GSIZE_TO_POINTER(start_ns ^ (uint64_t)thread->index << 44);
}

/* A waiter that parks several times for one request writes the wait anew each time. */
static struct wait_event *earlier_part(struct process_loader *loader, const struct thread *thread,
                                       uint64_t start_ns)
{
    size_t found = GPOINTER_TO_SIZE(
        g_hash_table_lookup(reader_of(loader)->requests, request_key(thread, start_ns)));
    struct wait_event *wait =
        found ? &g_array_index(loader->profile->wait_events, struct wait_event, found - 1) : NULL;
    return wait && wait->thread == thread ? wait : NULL;
}

void java_reader_add_wait(struct process_loader *loader, const struct record *record)
{
    struct java_reader *reader = reader_of(loader);
    uint64_t duration_ns = record->wait.duration_ns;
    uint64_t start_ns = loader_span(loader, record->wait.time_ns, duration_ns);
    struct wait_event wait = {
        .start_ns = start_ns,
        .duration_ns = duration_ns,
        .thread = thread_list_find_java(loader, record->wait.thread, start_ns, duration_ns),
        .lock = definitions_lock(loader->definitions, record->wait.lock, record->wait.origin),
        .stack = definitions_stack(loader->definitions, record->wait.stack),
        .instance = loader_instance(loader, record->wait.lock),
        .call = record->wait.call,
        .flags = record->wait.flags & UINT8_MAX,
    };
    if (!wait.thread)
        return;
    java_sightings_note_wait(reader->sightings, &wait);
    struct wait_event *earlier = earlier_part(loader, wait.thread, start_ns);
    if (earlier) {
        *earlier = earlier->duration_ns < duration_ns ? wait : *earlier;
        return;
    }
    GArray *waits = g_array_append_val(loader->profile->wait_events, wait);
    loader_charge(loader->run, 2 * sizeof wait);
    if (wait.lock->kind == LOCK_CONCURRENT)
        g_hash_table_insert(reader->requests, request_key(wait.thread, start_ns),
                            GSIZE_TO_POINTER(waits->len));
}

void java_reader_add_hold(struct process_loader *loader, const struct record *record)
{
    struct definitions *definitions = loader->definitions;
    uint64_t span_ns = record->hold.span_ns;
    uint64_t start_ns = loader_span(loader, record->hold.start_ns, span_ns);
    struct hold_event hold = {
        .start_ns = start_ns,
        .duration_ns = span_ns,
        .held_ns = span_ns,
        .thread = thread_list_find_java(loader, record->java_hold.thread, start_ns, span_ns),
        .lock = definitions_lock(definitions, record->hold.lock, record->hold.origin),
        .acquired_at = definitions_stack(definitions, record->hold.acquire_stack),
        .stack = definitions_stack(definitions, record->hold.release_stack),
        .instance = loader_instance(loader, record->hold.lock),
        .count = 1,
        .flags = (record->hold.flags & LOG_HOLD_READ) | LOG_HOLD_SINCE | LOG_HOLD_EXACT,
    };
    java_sightings_note_hold(reader_of(loader)->sightings, &hold);
    if (hold.thread) {
        g_array_append_val(loader->profile->hold_events, hold);
        loader_charge(loader->run, sizeof hold);
    }
}

void java_reader_add_sighting(struct process_loader *loader, const struct record *record)
{
    java_sightings_add(reader_of(loader)->sightings, record);
}

/* An unfinished wait has the whole of its request. */
static void drop_resumed_waits(struct process_loader *loader)
{
    EACH_POINTER (const struct thread, thread, loader->process->threads) {
        struct wait_event *earlier = earlier_part(loader, thread, thread->activity.since_ns);
        if (earlier && thread->activity.call)
            earlier->thread = NULL;
    }
    GArray *waits = loader->profile->wait_events;
    guint kept = loader->java->first_wait;
    for (guint i = kept; i < waits->len; i++)
        if (g_array_index(waits, struct wait_event, i).thread)
            g_array_index(waits, struct wait_event, kept++) =
                g_array_index(waits, struct wait_event, i);
    g_array_set_size(waits, kept);
}

void java_reader_finish(struct process_loader *loader)
{
    if (!loader->java)
        return;
    java_sightings_finish(loader->java->sightings);
    drop_resumed_waits(loader);
    g_hash_table_unref(loader->java->requests);
    g_free(loader->java);
}
