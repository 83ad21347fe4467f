#include "load/process_reader.h"

#include "load/definitions.h"
#include "load/java_reader.h"
#include "load/thread_list.h"
#include "load/thread_state.h"
#include "load/totals.h"

#define KEEP(loader, list, event)                           \
    do {                                                    \
        g_array_append_val((loader)->profile->list, event); \
        loader_charge((loader)->run, sizeof(event));        \
    } while (0)

static const struct stack *stack_of(struct process_loader *loader, uint64_t id)
{
    return definitions_stack(loader->definitions, id);
}

static struct lock *lock_of(struct process_loader *loader, uint64_t key, uint64_t origin)
{
    return definitions_lock(loader->definitions, key, origin);
}

static void read_thread(struct process_loader *loader, const struct record *record)
{
    struct thread *thread = thread_list_find(loader, record->id);
    loader->thread = thread ? thread : loader->thread;
}

static void read_wait(struct process_loader *loader, const struct record *record)
{
    bool reacquires = call_family(record->wait.call) == FAMILY_CONDITION;
    struct wait_event wait = {
        .start_ns = loader_span(loader, record->wait.time_ns, record->wait.duration_ns),
        .duration_ns = record->wait.duration_ns,
        .thread = loader->thread,
        .lock = lock_of(loader, record->wait.lock, record->wait.origin),
        .stack = stack_of(loader, record->wait.stack),
        .instance = loader_instance(loader, record->wait.lock),
        .call = record->wait.call,
        .flags = (record->wait.flags & UINT8_MAX) | (reacquires ? EVENT_REACQUIRE : 0),
    };
    KEEP(loader, wait_events, wait);
}

static void read_hold(struct process_loader *loader, const struct record *record)
{
    const struct log_burst *burst = &record->hold;
    struct hold_event hold = {
        .start_ns = loader_span(loader, burst->start_ns, burst->span_ns),
        .duration_ns = burst->span_ns,
        .held_ns = MIN(burst->held_ns, burst->span_ns),
        .thread = loader->thread,
        .lock = lock_of(loader, burst->lock, burst->origin),
        .acquired_at = stack_of(loader, burst->acquire_stack),
        .stack = stack_of(loader, burst->release_stack),
        .instance = loader_instance(loader, burst->lock),
        .count = CLAMP(burst->count, 1, UINT32_MAX),
        .flags = burst->flags & UINT8_MAX,
    };
    KEEP(loader, hold_events, hold);
}

static void read_waker(struct process_loader *loader, const struct record *record,
                       struct block_event *block)
{
    if (!record->block.waker && !record->block.waker_stack)
        return;
    block->waker = record->block.waker ? thread_list_find(loader, record->block.waker) : NULL;
    block->waker_stack = stack_of(loader, record->block.waker_stack);
    block->woken_ns = block->start_ns + MIN(record->block.woken_after_ns, block->duration_ns);
}

static void read_block(struct process_loader *loader, const struct record *record)
{
    struct block_event block = {
        .start_ns = loader_span(loader, record->block.time_ns, record->block.duration_ns),
        .duration_ns = record->block.duration_ns,
        .thread = loader->thread,
        .stack = stack_of(loader, record->block.stack),
        .peer = definitions_text(loader->definitions, record->block.peer),
        .object = record->block.object,
        .mutex = record->block.mutex
                     ? lock_of(loader, record->block.mutex, record->block.mutex_origin)
                     : NULL,
        .mutex_instance = loader_instance(loader, record->block.mutex),
        .held = thread_state_held(loader, record->holds, record->list_size),
        .held_count = record->list_size,
        .call = record->block.call,
        .flags = record->block.flags & UINT8_MAX,
    };
    read_waker(loader, record, &block);
    KEEP(loader, block_events, block);
}

static void read_order(struct process_loader *loader, const struct record *record)
{
    if (record->list_size < 2)
        return;
    struct order_event order = {
        .time_ns = loader_time(loader, record->order.time_ns),
        .thread = loader->thread,
        .held = thread_state_held(loader, record->holds, record->list_size),
        .held_count = record->list_size,
    };
    KEEP(loader, order_events, order);
}

static void read_misuse(struct process_loader *loader, const struct record *record)
{
    uint64_t other_thread = record->misuse.other_thread;
    if (record->misuse.misuse < LOG_UNLOCK_FREE || record->misuse.misuse > LOG_TWO_MUTEXES)
        return;
    struct misuse_event misuse = {
        .time_ns = loader_time(loader, record->misuse.time_ns),
        .thread = loader->thread,
        .misuse = record->misuse.misuse,
        .lock = lock_of(loader, record->misuse.lock, record->misuse.origin),
        .instance = loader_instance(loader, record->misuse.lock),
        .stack = stack_of(loader, record->misuse.stack),
        .other_thread = other_thread ? thread_list_find(loader, other_thread) : NULL,
        .other_stack = stack_of(loader, record->misuse.other_stack),
    };
    KEEP(loader, misuse_events, misuse);
}

static void read_spin(struct process_loader *loader, const struct record *record)
{
    struct spin_event spin = {
        .start_ns = loader_span(loader, record->spin.start_ns, record->spin.span_ns),
        .duration_ns = record->spin.span_ns,
        .thread = loader->thread,
        .lock = record->spin.lock ? lock_of(loader, record->spin.lock, record->spin.origin) : NULL,
        .instance = loader_instance(loader, record->spin.lock),
        .call = record->spin.call,
        .stack = stack_of(loader, record->spin.stack),
        .attempts = record->spin.attempts,
        .unfinished = record->open && loader->thread->state == THREAD_ALIVE,
    };
    KEEP(loader, spin_events, spin);
}

/* A failed exec is taken back by the thread's next spawn record. */
static void read_spawn(struct process_loader *loader, const struct record *record)
{
    GArray *spawns = loader->profile->spawn_events;
    struct spawn_event spawn = {loader_time(loader, record->child.time_ns), loader->thread,
                                record->child.pid, loader_text(loader->profile, record->texts[0])};
    if (*spawn.path) {
        KEEP(loader, spawn_events, spawn);
        loader_charge(loader->run, record->texts[0].size);
    } else if (spawns->len > 0) {
        const struct spawn_event *last =
            &g_array_index(spawns, struct spawn_event, spawns->len - 1);
        if (last->thread == spawn.thread && last->pid == spawn.pid)
            g_array_set_size(spawns, spawns->len - 1);
    }
}

static void read_child_end(struct process_loader *loader, const struct record *record)
{
    struct child_end end = {loader_time(loader, record->child.time_ns), record->child.pid,
                            (int)record->child.status};
    g_array_append_val(loader->run->child_ends, end);
    loader_charge(loader->run, sizeof end);
}

static void read_blind_spot(struct process_loader *loader, const struct record *record)
{
    struct blind_spot spot = {loader->process, loader_text(loader->profile, record->texts[0])};
    KEEP(loader, blind_spots, spot);
    loader_charge(loader->run, record->texts[0].size);
}

static void (*const readers[])(struct process_loader *, const struct record *) = {
    [LOG_THREAD] = read_thread,
    [LOG_THREAD_CREATE] = thread_list_add_creation,
    [LOG_COUNT] = totals_add_count,
    [LOG_TALLY] = totals_add_tally,
    [LOG_WAIT] = read_wait,
    [LOG_HOLD] = read_hold,
    [LOG_BLOCK] = read_block,
    [LOG_TRACED_HOLD] = totals_add_traced_hold,
    [LOG_ORDER] = read_order,
    [LOG_MISUSE] = read_misuse,
    [LOG_SPIN] = read_spin,
    [LOG_SPAWN] = read_spawn,
    [LOG_CHILD_END] = read_child_end,
    [LOG_BLIND_SPOT] = read_blind_spot,
    [LOG_JAVA_WAIT] = java_reader_add_wait,
    [LOG_JAVA_HOLD] = java_reader_add_hold,
    [LOG_SIGHTING] = java_reader_add_sighting,
};

static record_set types_with_readers(void)
{
    record_set types = 0;
    for (size_t type = 0; type < G_N_ELEMENTS(readers); type++)
        types |= readers[type] ? RECORD_BIT(type) : 0;
    return types;
}

static void visit_event(void *context, const struct record *record)
{
    struct process_loader *loader = context;
    if (G_LIKELY(loader->thread ||
                 RECORD_BIT(record->type) & (RECORD_BIT(LOG_THREAD) | JAVA_EVENT_RECORDS)))
        readers[record->type](loader, record);
}

static void visit_definition(void *context, const struct record *record)
{
    struct process_loader *loader = context;
    if (RECORD_BIT(record->type) & RECORDS_OF_DEFINITIONS)
        definitions_add(loader->definitions, record);
    else
        thread_list_note(loader, record);
}

static void visit_slots(struct process_loader *loader, const GPtrArray *slots, record_set wanted,
                        void (*visit)(void *, const struct record *))
{
    struct run_loader *run = loader->run;
    const struct load_options *options = run->loader->options;
    EACH_POINTER (const struct slot_copy, slot, slots) {
        loader->thread = NULL;
        recording_visit(run->recording, slot, &(struct record_visitor){wanted, visit, loader});
        if (options->progress && visit == visit_event)
            options->progress(options->progress_context, "reading threads", ++run->slots_done,
                              run->slots_total);
    }
}

static struct process *add_process(struct run_loader *run, const struct process_copy *copy)
{
    const struct log_process *logged = &copy->process;
    struct process *process = profile_add_process(run->profile, run->run);
    process->pid = logged->pid;
    process->parent_pid = logged->parent_pid;
    process->command = profile_intern(run->profile, logged->command);
    process->executable = profile_intern(run->profile, logged->executable);
    process->selected = !run->profile->filters.pid || run->profile->filters.pid == logged->pid;
    process->flags = logged->flags;
    process->started_ns = process->ended_ns = run->run->start_ns + logged->started_ns;
    process->min_block_ns = logged->min_block_ns;
    process->dropped_events = logged->dropped_events;
    EACH_POINTER (const struct slot_copy, slot, copy->slots) {
        process->dropped_events += slot->slot.dropped_events;
    }
    return process;
}

void process_reader_read(struct run_loader *run, const struct process_copy *copy)
{
    struct process_loader loader = {run, run->profile, copy, .process = add_process(run, copy)};
    loader.instances = loader_new_table(NULL);
    loader.definitions = definitions_new(&loader);
    loader.totals = totals_new(&loader);
    thread_list_begin(&loader);

    record_set threads =
        RECORD_BIT(LOG_THREAD) | RECORD_BIT(LOG_THREAD_END) | RECORD_BIT(LOG_JAVA_THREAD);
    visit_slots(&loader, copy->slots, RECORDS_OF_DEFINITIONS | threads, visit_definition);
    visit_slots(&loader, copy->later_slots, RECORDS_OF_DEFINITIONS, visit_definition);
    definitions_complete(loader.definitions);
    thread_list_make(&loader);
    visit_slots(&loader, copy->slots, types_with_readers(), visit_event);

    java_reader_finish(&loader);
    thread_list_finish(&loader);
    totals_finish(loader.totals);
    definitions_free(loader.definitions);
    g_hash_table_unref(loader.instances);
}
