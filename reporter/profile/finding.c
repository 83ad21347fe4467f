#include "profile/store.h"

static const struct {
    const char *name;
    enum severity severity;
} kinds[FINDING_KIND_COUNT] = {
#define FINDING_ROW(constant, name, severity) {name, severity},
    FINDING_KINDS(FINDING_ROW)
#undef FINDING_ROW
};

/* The set keeps a finding with thousands of threads from taking quadratic time. */
struct stored_finding {
    struct finding finding;
    GHashTable *listed;
};

struct finding *finding_add(struct profile *profile, enum finding_kind kind, const char *id)
{
    struct stored_finding *stored = profile_alloc(profile, sizeof *stored);
    stored->listed = g_hash_table_new(NULL, NULL);
    stored->finding = (struct finding){
        .id = profile_intern(profile, id),
        .kind = kind,
        .severity = kinds[kind].severity,
        .message = "",
        .fix = "",
        .locks = g_ptr_array_new(),
        .threads = g_ptr_array_new(),
        .victims = g_ptr_array_new(),
        .evidence = g_array_new(false, true, sizeof(struct evidence)),
        .nodes = g_array_new(false, true, sizeof(struct graph_node)),
        .edges = g_array_new(false, true, sizeof(struct graph_edge)),
    };
    g_ptr_array_add(profile->findings, &stored->finding);
    g_ptr_array_add(profile->store->findings, &stored->finding);
    return &stored->finding;
}

static void list_once(struct finding *finding, GPtrArray *list, const void *item)
{
    if (item && g_hash_table_add(((struct stored_finding *)finding)->listed, (void *)item))
        g_ptr_array_add(list, (void *)item);
}

void finding_add_lock(struct finding *finding, const struct lock *lock)
{
    list_once(finding, finding->locks, lock);
}

void finding_add_thread(struct finding *finding, const struct thread *thread)
{
    list_once(finding, finding->threads, thread);
}

void finding_add_victim(struct finding *finding, const struct thread *thread)
{
    guint before = finding->victims->len;
    list_once(finding, finding->victims, thread);
    if (finding->victims->len > before)
        finding->harm_ns += thread->activity.for_ns;
}

void finding_add_evidence(struct finding *finding, const char *label, const struct stack *stack)
{
    struct evidence evidence = {label, stack};
    if (stack && stack->depth > 0)
        g_array_append_val(finding->evidence, evidence);
}

uint32_t finding_add_node(struct finding *finding, struct graph_node node)
{
    g_array_append_val(finding->nodes, node);
    return finding->nodes->len - 1;
}

void finding_add_edge(struct finding *finding, struct graph_edge edge)
{
    g_array_append_val(finding->edges, edge);
}

/* The profile calls this too, so a second call does nothing. */
void finding_free(struct finding *finding)
{
    g_clear_pointer(&((struct stored_finding *)finding)->listed, g_hash_table_unref);
    g_clear_pointer(&finding->locks, g_ptr_array_unref);
    g_clear_pointer(&finding->threads, g_ptr_array_unref);
    g_clear_pointer(&finding->victims, g_ptr_array_unref);
    g_clear_pointer(&finding->evidence, g_array_unref);
    g_clear_pointer(&finding->nodes, g_array_unref);
    g_clear_pointer(&finding->edges, g_array_unref);
}

bool finding_is_hang(const struct finding *finding)
{
    return finding->kind == FINDING_DEADLOCK || finding->kind == FINDING_POOL_STARVATION ||
           finding->kind == FINDING_ABANDONED_LOCK;
}

const char *finding_kind_name(enum finding_kind kind)
{
    return kinds[kind].name;
}

const char *severity_name(enum severity severity)
{
    static const char *const names[] = {
        [SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning", [SEVERITY_NOTE] = "note"};
    return names[severity];
}
