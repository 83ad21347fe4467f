#include "load/saved_report.h"

#include <jansson.h>
#include <string.h>

#include "load/json_line.h"
#include "load/text_file.h"

enum { SCHEMA = 1, MAX_FILE_MB = 256 };

#define HOW_TO_SAVE "save one with: lockprof-report --json"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* After the first fault every getter gives a harmless value, so callers need not check each. */
struct reader {
    struct profile *profile;
    GString *place; /* of the object being read: "pins[3].stack[0]." */
    char *fault;
    char *fault_place; /* of the member, or NULL for the schema */
    GHashTable *locks_by_name;
};

enum presence { REQUIRED, OPTIONAL };

typedef void item_reader(struct reader *reader, const json_t *item, void *context);

static void reject(struct reader *reader, const json_t *object, const char *key, const char *wanted)
{
    if (reader->fault)
        return;
    reader->fault_place = g_strconcat(reader->place->str, key, NULL);
    reader->fault = g_strdup_printf("%s is %s; it should be %s", reader->fault_place,
                                    json_object_get(object, key) ? "wrong" : "missing", wanted);
}

/* NULL if it is null or absent. */
static const json_t *get_member(struct reader *reader, const json_t *object, const char *key,
                                enum presence presence, json_type type, const char *wanted)
{
    const json_t *value = json_object_get(object, key);
    if (value && (json_is_true(value) ? JSON_FALSE : json_typeof(value)) == type)
        return value;
    if (presence == REQUIRED || (value && !json_is_null(value)))
        reject(reader, object, key, wanted);
    return NULL;
}

static const char *get_text(struct reader *reader, const json_t *object, const char *key,
                            enum presence presence)
{
    const json_t *value = get_member(reader, object, key, presence, JSON_STRING, "a string");
    if (!value)
        return presence == REQUIRED ? "" : NULL;
    return profile_intern(reader->profile, json_string_value(value));
}

static bool get_flag(struct reader *reader, const json_t *object, const char *key)
{
    return json_is_true(get_member(reader, object, key, OPTIONAL, JSON_FALSE, "true or false"));
}

static uint64_t get_number(struct reader *reader, const json_t *object, const char *key,
                           enum presence presence)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_integer(value) && json_integer_value(value) >= 0)
        return (uint64_t)json_integer_value(value);
    /* Tools that reformat JSON may write 1000000 as 1e6. */
    if (json_is_real(value) && json_real_value(value) >= 0 && json_real_value(value) < 0x1p63)
        return (uint64_t)json_real_value(value);
    if (presence == REQUIRED || (value && !json_is_null(value)))
        reject(reader, object, key, "a number, 0 or more");
    return 0;
}

static uint64_t get_figure(struct reader *reader, const json_t *object, const char *key)
{
    return json_is_null(json_object_get(object, key)) ? FIGURE_UNKNOWN
                                                      : get_number(reader, object, key, REQUIRED);
}

/* The position of the member's text among `count` names. */
static unsigned get_choice(struct reader *reader, const json_t *object, const char *key,
                           const char *(*name_of)(unsigned), unsigned count)
{
    const char *text = get_text(reader, object, key, REQUIRED);
    for (unsigned choice = 0; choice < count; choice++) {
        if (strcmp(text, name_of(choice)) == 0)
            return choice;
    }
    reject(reader, object, key, "a name that this version of lockprof knows");
    return 0;
}

static void read_object(struct reader *reader, const json_t *parent, const char *key,
                        enum presence presence, item_reader *read, void *context)
{
    const json_t *object = get_member(reader, parent, key, presence, JSON_OBJECT, "an object");
    if (!object)
        return;
    size_t outer = reader->place->len;
    g_string_append_printf(reader->place, "%s.", key);
    read(reader, object, context);
    g_string_truncate(reader->place, outer);
}

static void read_items(struct reader *reader, const json_t *list, const char *key,
                       item_reader *read, void *context)
{
    size_t outer = reader->place->len;
    for (size_t index = 0; index < json_array_size(list) && !reader->fault; index++) {
        g_string_append_printf(reader->place, "%s[%zu].", key, index);
        read(reader, json_array_get(list, index), context);
        g_string_truncate(reader->place, outer);
    }
}

static void read_list(struct reader *reader, const json_t *parent, const char *key,
                      enum presence presence, item_reader *read, void *context)
{
    read_items(reader, get_member(reader, parent, key, presence, JSON_ARRAY, "a list"), key, read,
               context);
}

static void read_frame(struct reader *reader, const json_t *object, void *frames)
{
    if (!json_object_get(object, "function"))
        reject(reader, object, "function", "a string or null");
    struct frame frame = {
        .function = get_text(reader, object, "function", OPTIONAL),
        .file = get_text(reader, object, "file", OPTIONAL),
        .module = get_text(reader, object, "module", OPTIONAL),
        .offset = get_number(reader, object, "offset", OPTIONAL),
        .line = (uint32_t)get_number(reader, object, "line", OPTIONAL),
        .inlined = get_flag(reader, object, "inlined"),
    };
    g_ptr_array_add(frames, (void *)profile_frame(reader->profile, &frame));
}

static const struct stack *read_stack(struct reader *reader, const json_t *list, const char *key)
{
    g_autoptr(GPtrArray) frames = g_ptr_array_new();
    read_items(reader, list, key, read_frame, frames);
    return profile_stack(reader->profile, (const struct frame *const *)frames->pdata, frames->len);
}

static const struct stack *get_stack(struct reader *reader, const json_t *object, const char *key)
{
    return read_stack(reader, get_member(reader, object, key, OPTIONAL, JSON_ARRAY, "a list"), key);
}

static struct timing get_timing(struct reader *reader, const json_t *object, enum presence presence)
{
    return (struct timing){
        .count = get_number(reader, object, "count", presence),
        .total_ns = get_number(reader, object, "total_ns", presence),
        .p50_ns = get_number(reader, object, "p50_ns", OPTIONAL),
        .p99_ns = get_number(reader, object, "p99_ns", OPTIONAL),
        .max_ns = get_number(reader, object, "max_ns", OPTIONAL),
    };
}

static enum call get_call(struct reader *reader, const json_t *object, enum presence presence)
{
    const char *name = get_text(reader, object, "call", presence);
    enum call call = name ? call_from_name(name) : CALL_NONE;
    if (name && call == CALL_NONE && presence == REQUIRED)
        reject(reader, object, "call", "a call that this version of lockprof knows");
    return call;
}

static void read_filters(struct reader *reader, const json_t *object, void *unused)
{
    (void)unused;
    reader->profile->filters = (struct filters){
        .lock = get_text(reader, object, "lock", OPTIONAL),
        .thread = get_text(reader, object, "thread", OPTIONAL),
        .pid = get_number(reader, object, "pid", OPTIONAL),
        .from_ns = get_number(reader, object, "from_ns", OPTIONAL),
        .to_ns = get_number(reader, object, "to_ns", OPTIONAL),
        .min_pin_ns = get_number(reader, object, "min_pin_ns", OPTIONAL),
    };
}

static void read_process(struct reader *reader, const json_t *object, void *unused)
{
    (void)unused;
    struct process *process = profile_add_process(reader->profile, NULL);
    process->pid = (uint32_t)get_number(reader, object, "pid", REQUIRED);
    process->command = get_text(reader, object, "command", REQUIRED);
    process->executable = process->command;
    process->state = get_choice(reader, object, "state", process_state_name, PROCESS_KILLED + 1);
    process->selected = true;
}

static void read_wait(struct reader *reader, const json_t *object, void *context)
{
    struct lock *lock = context;
    lock->wait = get_timing(reader, object, REQUIRED);
    lock->handoff_ns = get_number(reader, object, "handoff_ns", OPTIONAL);
    lock->unattributed_ns = get_number(reader, object, "unattributed_ns", OPTIONAL);
}

static void read_hold(struct reader *reader, const json_t *object, void *context)
{
    struct lock *lock = context;
    lock->hold = get_timing(reader, object, OPTIONAL);
    lock->hold_sampled = get_flag(reader, object, "sampled");
    lock->hold_unknown = !json_is_number(json_object_get(object, "count"));
}

static void read_waiter(struct reader *reader, const json_t *object, void *lock)
{
    struct waiter *waiter =
        profile_waiter(reader->profile, lock, get_stack(reader, object, "stack"));
    waiter->call = get_call(reader, object, OPTIONAL);
    waiter->wait = get_timing(reader, object, REQUIRED);
}

static void read_holder(struct reader *reader, const json_t *object, void *context)
{
    struct lock *lock = context;
    const struct stack *stack = get_stack(reader, object, "stack");
    struct holder *holder =
        profile_holder(reader->profile, lock, stack, get_stack(reader, object, "acquired_at"));
    holder->blamed_ns = get_number(reader, object, "blamed_ns", REQUIRED);
    holder->caused_ns = get_number(reader, object, "caused_ns", OPTIONAL);
    lock->blamed_ns += holder->blamed_ns;
}

static void read_hold_site(struct reader *reader, const json_t *object, void *lock)
{
    const struct stack *acquired_at = get_stack(reader, object, "acquired_at");
    profile_hold_site(reader->profile, lock, acquired_at)->hold =
        get_timing(reader, object, REQUIRED);
}

static void read_lock(struct reader *reader, const json_t *object, void *unused)
{
    (void)unused;
    const char *id = get_text(reader, object, "id", REQUIRED);
    const char *name = get_text(reader, object, "name", REQUIRED);
    enum lock_kind kind = get_choice(reader, object, "kind", lock_kind_name, LOCK_KIND_COUNT);
    struct lock *lock = profile_lock(reader->profile, id, name, kind);
    lock->selected = true;
    lock->hold_unknown = true;
    lock->instances = get_figure(reader, object, "instances");
    lock->acquisitions = get_figure(reader, object, "acquisitions");
    lock->waiting_threads = (uint32_t)get_number(reader, object, "waiting_threads", OPTIONAL);
    lock->stripped = get_flag(reader, object, "stripped");
    lock->origin = get_stack(reader, object, "origin");
    read_object(reader, object, "wait", REQUIRED, read_wait, lock);
    read_object(reader, object, "hold", OPTIONAL, read_hold, lock);
    read_list(reader, object, "waiters", OPTIONAL, read_waiter, lock);
    read_list(reader, object, "holders", OPTIONAL, read_holder, lock);
    read_list(reader, object, "hold_sites", OPTIONAL, read_hold_site, lock);
    if (!g_hash_table_contains(reader->locks_by_name, name))
        g_hash_table_insert(reader->locks_by_name, (void *)name, lock);
}

/* People trim a baseline down to its pins, so a lock that has no row gets an empty one. */
static struct lock *find_lock(struct reader *reader, const char *id, const char *name)
{
    if (!name)
        return NULL;
    struct lock *lock = g_hash_table_lookup(reader->locks_by_name, name);
    if (lock && !id)
        return lock;
    lock = profile_lock(reader->profile, id ? id : name, name, LOCK_MUTEX);
    if (!lock->selected) {
        lock->selected = lock->hold_unknown = true;
        lock->instances = lock->acquisitions = FIGURE_UNKNOWN;
    }
    return lock;
}

static const char *pin_kind_name_of(unsigned kind)
{
    return kind == PIN_CARRIER ? "carrier" : "lock";
}

static void read_pin(struct reader *reader, const json_t *object, void *unused)
{
    (void)unused;
    struct pin *pin = profile_pin(reader->profile, get_text(reader, object, "id", REQUIRED));
    pin->kind = get_choice(reader, object, "kind", pin_kind_name_of, PIN_CARRIER + 1);
    const char *lock =
        get_text(reader, object, "lock", pin->kind == PIN_LOCK ? REQUIRED : OPTIONAL);
    pin->lock = find_lock(reader, get_text(reader, object, "lock_id", OPTIONAL), lock);
    pin->call = get_call(reader, object, REQUIRED);
    pin->peer = get_text(reader, object, "peer", OPTIONAL);
    pin->stack = get_stack(reader, object, "stack");
    pin->acquired_at = get_stack(reader, object, "acquired_at");
    pin->timing = get_timing(reader, object, REQUIRED);
    pin->blamed_ns = get_number(reader, object, "blamed_ns", OPTIONAL);
    pin->waiting_threads = (uint32_t)get_number(reader, object, "waiting_threads", OPTIONAL);
    pin->all_carriers_ns = get_number(reader, object, "all_carriers_ns", OPTIONAL);
    pin->quick_calls = get_number(reader, object, "quick_calls", OPTIONAL);
    pin->latent = get_flag(reader, object, "latent");
    pin->maybe_preempted = get_flag(reader, object, "maybe_preempted");
    pin->stripped = get_flag(reader, object, "stripped");
}

static void read_block(struct reader *reader, const json_t *object, void *unused)
{
    (void)unused;
    enum call call = get_call(reader, object, REQUIRED);
    struct block *block = profile_block(reader->profile, call, get_stack(reader, object, "stack"));
    block->peer = get_text(reader, object, "peer", OPTIONAL);
    block->timing = get_timing(reader, object, REQUIRED);
    block->idle = get_flag(reader, object, "idle");
}

static void read_finding_lock(struct reader *reader, const json_t *name, void *finding)
{
    const char *interned = profile_intern(reader->profile, json_string_value(name));
    finding_add_lock(finding, find_lock(reader, NULL, interned));
}

static void read_finding_stack(struct reader *reader, const json_t *list, void *finding)
{
    g_string_truncate(reader->place, reader->place->len - strlen("."));
    finding_add_evidence(finding, "", read_stack(reader, list, ""));
}

static void read_finding(struct reader *reader, const json_t *object, void *unused)
{
    (void)unused;
    const char *id = get_text(reader, object, "id", REQUIRED);
    enum finding_kind kind =
        get_choice(reader, object, "kind", finding_kind_name, FINDING_KIND_COUNT);
    struct finding *finding = finding_add(reader->profile, kind, id);
    finding->severity = get_choice(reader, object, "severity", severity_name, SEVERITY_NOTE + 1);
    finding->message = get_text(reader, object, "message", REQUIRED);
    finding->fix = get_text(reader, object, "fix", OPTIONAL);
    read_list(reader, object, "locks", OPTIONAL, read_finding_lock, finding);
    read_list(reader, object, "stacks", OPTIONAL, read_finding_stack, finding);
}

static void read_report(struct reader *reader, const json_t *report)
{
    if (!json_object_get(report, "schema")) {
        reader->fault = g_strdup("not a lockprof report: it has no \"schema\"; " HOW_TO_SAVE);
        return;
    }
    uint64_t schema = get_number(reader, report, "schema", REQUIRED);
    if (schema == 0)
        reject(reader, report, "schema", "a number, 1 or more");
    if (schema > SCHEMA) {
        reader->fault = g_strdup_printf("schema %" G_GUINT64_FORMAT " is newer than this "
                                        "lockprof-report reads (%d); upgrade it",
                                        schema, SCHEMA);
        return;
    }
    if (json_is_number(json_object_get(report, "top")))
        reject(reader, report, "top", "null: save the report again without --top, which cuts rows");
    struct profile *profile = reader->profile;
    profile->duration_ns = get_number(reader, report, "duration_ns", REQUIRED);
    profile->min_pin_ns = get_number(reader, report, "min_pin_ns", OPTIONAL);
    profile->dropped_events = get_number(reader, report, "dropped_events", OPTIONAL);
    read_object(reader, report, "filters", OPTIONAL, read_filters, NULL);
    read_list(reader, report, "processes", OPTIONAL, read_process, NULL);
    read_list(reader, report, "locks", OPTIONAL, read_lock, NULL);
    read_list(reader, report, "pins", REQUIRED, read_pin, NULL);
    read_list(reader, report, "blocks", OPTIONAL, read_block, NULL);
    read_list(reader, report, "findings", REQUIRED, read_finding, NULL);
}

static json_t *parse(const char *path, const char *text, GError **error)
{
    json_error_t fault;
    json_t *report = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    if (report)
        return report;
    if (!text[strspn(text, " \t\r\n")])
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s: empty, so not a lockprof report; " HOW_TO_SAVE, path);
    else
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s:%d:%d: not valid JSON: %s", path,
                    fault.line, fault.column, fault.text);
    return NULL;
}

struct profile *saved_report_load(const char *path, GError **error)
{
    g_autofree char *text = text_file_read(path, MAX_FILE_MB, error);
    g_autoptr(json_t) report = text ? parse(path, text, error) : NULL;
    if (!report)
        return NULL;

    g_autoptr(Profile) profile = profile_new();
    g_autoptr(GString) place = g_string_new(NULL);
    g_autoptr(GHashTable) locks_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct reader reader = {.profile = profile, .place = place, .locks_by_name = locks_by_name};
    read_report(&reader, report);

    g_autofree char *fault = reader.fault;
    g_autofree char *fault_place = reader.fault_place;
    if (fault) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s:%u: %s", path,
                    json_line_of(text, fault_place ? fault_place : "schema"), fault);
        return NULL;
    }
    return g_steal_pointer(&profile);
}
