#include "output/json.h"

#define SET(object, key, value) json_object_set_new_nocheck(object, key, value)

json_t *report_json_text(const char *text)
{
    return text ? json_string(text) : json_null();
}

json_t *report_json_figure(uint64_t figure)
{
    if (figure == FIGURE_UNKNOWN)
        return json_null();
    return json_integer((json_int_t)MIN(figure, INT64_MAX));
}

json_t *report_json_frame(const struct frame *frame)
{
    json_t *object = json_object();
    SET(object, "function", report_json_text(frame->function));
    SET(object, "file", report_json_text(frame->file));
    SET(object, "line", frame->line ? json_integer(frame->line) : json_null());
    SET(object, "module", report_json_text(frame->module));
    SET(object, "inlined", json_boolean(frame->inlined));
    if (!frame->function)
        SET(object, "offset", report_json_figure(frame->offset));
    return object;
}

json_t *report_json_stack(const struct stack *stack)
{
    json_t *frames = json_array();
    for (uint32_t i = 0; i < stack->depth; i++)
        json_array_append_new(frames, report_json_frame(stack->frames[i]));
    return frames;
}

json_t *report_json_add_timing(json_t *object, const struct timing *timing)
{
    SET(object, "count", report_json_figure(timing->count));
    SET(object, "total_ns", report_json_figure(timing->total_ns));
    SET(object, "p50_ns", report_json_figure(timing->p50_ns));
    SET(object, "p99_ns", report_json_figure(timing->p99_ns));
    SET(object, "max_ns", report_json_figure(timing->max_ns));
    return object;
}

/* The report is printed a row at a time, each on its own line and freed before the next is made:
 * as one tree, its frames could take gigabytes. */
struct printer {
    FILE *file;
    uint64_t top; /* cuts each list */
    int indent;   /* of the list's key */
};

typedef void row_printer(struct printer printer, const void *row);

static void print_after(FILE *file, const char *before, json_t *value)
{
    fputs(before, file);
    json_dumpf(value, file, JSON_ENCODE_ANY);
    json_decref(value);
}

/* Leaves the object open, for lists to follow. */
static void print_members(FILE *file, json_t *object)
{
    fputc('{', file);
    json_dumpf(object, file, JSON_EMBED);
    json_decref(object);
}

static void print_list(struct printer printer, const char *key, const GPtrArray *rows,
                       row_printer *print_row)
{
    fprintf(printer.file, ",\n%*s\"%s\": [", printer.indent, "", key);
    for (guint i = 0; i < rows->len && i < printer.top; i++) {
        fprintf(printer.file, "%s\n%*s", i ? "," : "", printer.indent + 2, "");
        print_row((struct printer){printer.file, printer.top, printer.indent + 4}, rows->pdata[i]);
    }
    fputc(']', printer.file);
}

static void print_waiter(struct printer printer, const void *row)
{
    const struct waiter *waiter = row;
    json_t *object = json_object();
    SET(object, "call", json_string(call_name(waiter->call)));
    report_json_add_timing(object, &waiter->wait);
    SET(object, "stack", report_json_stack(waiter->stack));
    print_after(printer.file, "", object);
}

static void print_holder(struct printer printer, const void *row)
{
    const struct holder *holder = row;
    json_t *object = json_object();
    SET(object, "blamed_ns", report_json_figure(holder->blamed_ns));
    SET(object, "caused_ns", report_json_figure(holder->caused_ns));
    SET(object, "stack", report_json_stack(holder->stack));
    SET(object, "acquired_at", report_json_stack(holder->acquired_at));
    print_after(printer.file, "", object);
}

static void print_hold_site(struct printer printer, const void *row)
{
    const struct hold_site *site = row;
    json_t *object = report_json_add_timing(json_object(), &site->hold);
    SET(object, "acquired_at", report_json_stack(site->acquired_at));
    print_after(printer.file, "", object);
}

static json_t *wait_json(const struct lock *lock)
{
    json_t *object = report_json_add_timing(json_object(), &lock->wait);
    SET(object, "blamed_ns", report_json_figure(lock->blamed_ns));
    SET(object, "handoff_ns",
        report_json_figure(lock->kind == LOCK_MONITOR ? FIGURE_UNKNOWN : lock->handoff_ns));
    SET(object, "unattributed_ns", report_json_figure(lock->unattributed_ns));
    return object;
}

static json_t *hold_json(const struct lock *lock)
{
    static const struct timing unknown = {
        .count = FIGURE_UNKNOWN,
        .total_ns = FIGURE_UNKNOWN,
        .max_ns = FIGURE_UNKNOWN,
        .p50_ns = FIGURE_UNKNOWN,
        .p99_ns = FIGURE_UNKNOWN,
    };
    json_t *object =
        report_json_add_timing(json_object(), lock->hold_unknown ? &unknown : &lock->hold);
    SET(object, "sampled", json_boolean(lock->hold_sampled));
    return object;
}

static void print_lock(struct printer printer, const void *row)
{
    const struct lock *lock = row;
    json_t *object = json_object();
    SET(object, "id", json_string(lock->id));
    SET(object, "maybe_preempted", json_boolean(lock->maybe_preempted));
    SET(object, "name", json_string(lock->name));
    SET(object, "kind", json_string(lock_kind_name(lock->kind)));
    SET(object, "instances", report_json_figure(lock->instances));
    SET(object, "acquisitions", report_json_figure(lock->acquisitions));
    SET(object, "waiting_threads", json_integer(lock->waiting_threads));
    SET(object, "stripped", json_boolean(lock->stripped));
    SET(object, "wait", wait_json(lock));
    SET(object, "hold", hold_json(lock));
    SET(object, "origin", report_json_stack(lock->origin));
    print_members(printer.file, object);
    print_list(printer, "waiters", lock->waiters, print_waiter);
    print_list(printer, "holders", lock->holders, print_holder);
    print_list(printer, "hold_sites", lock->hold_sites, print_hold_site);
    fputc('}', printer.file);
}

static void print_pin(struct printer printer, const void *row)
{
    const struct pin *pin = row;
    json_t *object = json_object();
    SET(object, "id", json_string(pin->id));
    SET(object, "kind", json_string(pin->kind == PIN_CARRIER ? "carrier" : "lock"));
    SET(object, "lock", report_json_text(pin->lock ? pin->lock->name : NULL));
    SET(object, "lock_id", report_json_text(pin->lock ? pin->lock->id : NULL));
    SET(object, "call", json_string(call_name(pin->call)));
    SET(object, "peer", report_json_text(pin->peer));
    report_json_add_timing(object, &pin->timing);
    SET(object, "latent", json_boolean(pin->latent));
    SET(object, "blamed_ns", report_json_figure(pin->blamed_ns));
    SET(object, "waiting_threads", json_integer(pin->waiting_threads));
    if (pin->kind == PIN_CARRIER)
        SET(object, "all_carriers_ns", report_json_figure(pin->all_carriers_ns));
    SET(object, "quick_calls", report_json_figure(pin->quick_calls));
    SET(object, "unfinished", report_json_figure(pin->unfinished));
    SET(object, "maybe_preempted", json_boolean(pin->maybe_preempted));
    SET(object, "stripped", json_boolean(pin->stripped));
    SET(object, "stack", report_json_stack(pin->stack));
    SET(object, "acquired_at", report_json_stack(pin->acquired_at));
    print_after(printer.file, "", object);
}

static void print_waker(struct printer printer, const void *row)
{
    const struct waker *waker = row;
    json_t *object = json_object();
    SET(object, "total_ns", report_json_figure(waker->total_ns));
    SET(object, "stack", report_json_stack(waker->stack));
    print_after(printer.file, "", object);
}

static void print_block(struct printer printer, const void *row)
{
    const struct block *block = row;
    json_t *object = json_object();
    SET(object, "call", json_string(call_name(block->call)));
    SET(object, "peer", report_json_text(block->peer));
    report_json_add_timing(object, &block->timing);
    SET(object, "idle", json_boolean(block->idle));
    SET(object, "stack", report_json_stack(block->stack));
    print_members(printer.file, object);
    print_list(printer, "woken_by", block->woken_by, print_waker);
    fputc('}', printer.file);
}

json_t *report_json_finding(const struct finding *finding)
{
    json_t *locks = json_array(), *threads = json_array(), *victims = json_array();
    json_t *labels = json_array(), *stacks = json_array();
    EACH_POINTER (const struct lock, lock, finding->locks)
        json_array_append_new(locks, json_string(lock->name));
    EACH_POINTER (const struct thread, thread, finding->threads)
        json_array_append_new(threads, json_integer(thread->tid));
    EACH_POINTER (const struct thread, victim, finding->victims)
        json_array_append_new(victims, json_integer(victim->tid));
    EACH_VALUE (const struct evidence, evidence, finding->evidence) {
        json_array_append_new(labels, report_json_text(evidence->label));
        json_array_append_new(stacks, report_json_stack(evidence->stack));
    }
    json_t *object = json_object();
    SET(object, "id", json_string(finding->id));
    SET(object, "kind", json_string(finding_kind_name(finding->kind)));
    SET(object, "severity", json_string(severity_name(finding->severity)));
    SET(object, "message", report_json_text(finding->message));
    SET(object, "fix", report_json_text(finding->fix));
    SET(object, "harm_ns", report_json_figure(finding->harm_ns));
    SET(object, "locks", locks);
    SET(object, "threads", threads);
    SET(object, "victims", victims);
    SET(object, "labels", labels);
    SET(object, "stacks", stacks);
    return object;
}

static void print_finding(struct printer printer, const void *row)
{
    print_after(printer.file, "", report_json_finding(row));
}

static json_t *processes_json(const struct profile *profile)
{
    json_t *list = json_array();
    EACH_POINTER (const struct process, process, profile->processes) {
        if (!process->selected)
            continue;
        json_t *object = json_object();
        SET(object, "pid", json_integer(process->pid));
        SET(object, "command", report_json_text(process->command));
        SET(object, "state", json_string(process_state_name(process->state)));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *filters_json(const struct filters *filters)
{
    json_t *object = json_object();
    if (filters->lock)
        SET(object, "lock", json_string(filters->lock));
    if (filters->thread)
        SET(object, "thread", json_string(filters->thread));
    if (filters->pid)
        SET(object, "pid", report_json_figure(filters->pid));
    if (filters->from_ns)
        SET(object, "from_ns", report_json_figure(filters->from_ns));
    if (filters->to_ns)
        SET(object, "to_ns", report_json_figure(filters->to_ns));
    if (filters->min_pin_ns)
        SET(object, "min_pin_ns", report_json_figure(filters->min_pin_ns));
    return object;
}

static void print_warning(struct printer printer, const void *row)
{
    print_after(printer.file, "", json_string(row));
}

void report_json_print(FILE *file, json_t *value)
{
    json_dumpf(value, file, JSON_INDENT(2) | JSON_ENCODE_ANY);
    fputc('\n', file);
    json_decref(value);
}

void report_json_write(FILE *file, const struct profile *profile, uint64_t top)
{
    print_after(file, "{\n  \"schema\": ", json_integer(REPORT_SCHEMA));
    print_after(file, ",\n  \"duration_ns\": ", report_json_figure(profile->duration_ns));
    print_after(file, ",\n  \"min_pin_ns\": ", report_json_figure(profile->min_pin_ns));
    print_after(file, ",\n  \"filters\": ", filters_json(&profile->filters));
    print_after(file, ",\n  \"top\": ", report_json_figure(top));
    print_after(file, ",\n  \"dropped_events\": ", report_json_figure(profile->dropped_events));
    print_after(file, ",\n  \"processes\": ", processes_json(profile));
    struct printer whole = {file, UINT64_MAX, 2}, cut = {file, top, 2};
    print_list(whole, "warnings", profile->warnings, print_warning);
    print_list(whole, "findings", profile->findings, print_finding);
    print_list(cut, "pins", profile->pins, print_pin);
    print_list(cut, "locks", profile->locks, print_lock);
    print_list(cut, "blocks", profile->blocks, print_block);
    fputs("\n}\n", file);
}
