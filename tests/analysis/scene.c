#include "analysis/scene.h"

#include <string.h>

#include "analysis/analysis.h"

enum { THREADS = 16, RUN_MS = 1000 };

struct profile *scene;

void scene_start(void)
{
    profile_free(scene);
    scene = profile_new();
    scene->duration_ns = MS(RUN_MS);
    scene->min_pin_ns = 100000;
    struct run *run = profile_alloc(scene, sizeof *run);
    *run = (struct run){.path = "run", .end_ns = MS(RUN_MS)};
    g_ptr_array_add(scene->runs, run);
    struct process *process = profile_add_process(scene, run);
    process->command = process->executable = "app";
    process->selected = true;
    process->ended_ns = MS(RUN_MS);
    for (int i = 0; i < THREADS; i++) {
        struct thread *added = profile_add_thread(scene, process);
        added->tid = 100 + i;
        added->selected = true;
        added->ended_ns = MS(RUN_MS);
    }
}

static int compare_starts(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

void scene_analyse(void)
{
    g_array_sort(scene->wait_events, compare_starts);
    g_array_sort(scene->hold_events, compare_starts);
    g_array_sort(scene->block_events, compare_starts);
    analysis_run(scene);
}

struct thread *thread(int number)
{
    return scene->threads->pdata[number];
}

/* A lock's first letter is its instance. */
struct lock *lock(const char *name)
{
    scene->instance_limit = 128;
    return profile_lock(scene, name, name, LOCK_MUTEX);
}

const struct stack *stack(const char *functions)
{
    g_auto(GStrv) names = g_strsplit(functions, ";", -1);
    const struct frame *frames[16];
    uint32_t depth = 0;
    for (; names[depth]; depth++) {
        char *line = strchr(names[depth], '@');
        if (line)
            *line++ = '\0';
        frames[depth] = profile_frame(scene, &(struct frame){.function = names[depth],
                                                             .module = "app",
                                                             .file = "app.c",
                                                             .line = line ? atoi(line) : 1});
    }
    return profile_stack(scene, frames, depth);
}

struct wait_event *waits(int who, const char *name, int from, int to)
{
    struct wait_event event = {.start_ns = MS(from),
                               .duration_ns = MS(to - from),
                               .thread = thread(who),
                               .lock = lock(name),
                               .stack = stack(who % 2 ? "odd_waiter" : "even_waiter"),
                               .instance = name[0],
                               .call = CALL_PTHREAD_MUTEX_LOCK};
    g_array_append_val(scene->wait_events, event);
    return &g_array_index(scene->wait_events, struct wait_event, scene->wait_events->len - 1);
}

struct hold_event *holds(int who, const char *name, int from, int to, const char *where)
{
    struct hold_event event = {.start_ns = MS(from),
                               .duration_ns = MS(to - from),
                               .held_ns = MS(to - from),
                               .thread = thread(who),
                               .lock = lock(name),
                               .acquired_at = stack(where),
                               .stack = stack(where),
                               .instance = name[0],
                               .count = 1,
                               .flags = LOG_HOLD_EXACT};
    g_array_append_val(scene->hold_events, event);
    return &g_array_index(scene->hold_events, struct hold_event, scene->hold_events->len - 1);
}

struct block_event *blocks(int who, enum call call, int from, int to, const char *where)
{
    struct block_event event = {.start_ns = MS(from),
                                .duration_ns = MS(to - from),
                                .thread = thread(who),
                                .stack = stack(where),
                                .object = 1 + stack(where)->index,
                                .call = call};
    g_array_append_val(scene->block_events, event);
    return &g_array_index(scene->block_events, struct block_event, scene->block_events->len - 1);
}

struct block_event *under(struct block_event *block, const char *name, uint64_t mark)
{
    struct held *held = profile_alloc(scene, (block->held_count + 1) * sizeof *held);
    for (int i = 0; i < block->held_count; i++)
        held[i] = block->held[i];
    held[block->held_count++] = (struct held){
        .lock = lock(name), .acquired_at = stack("locker"), .instance = name[0], .mark = mark};
    block->held = held;
    return block;
}

struct block_event *woken_by(struct block_event *block, int who, const char *where)
{
    block->waker = thread(who);
    block->waker_stack = stack(where);
    return block;
}

const struct holder *holder(const char *name, const char *where)
{
    return profile_holder(scene, lock(name), stack(where), stack(where));
}

const struct block *block_row(enum call call, const char *where)
{
    const struct block *row = profile_block(scene, call, stack(where));
    cr_assert(row->timing.count > 0, "no block in %s", where);
    return row;
}

const struct finding *finding(enum finding_kind kind)
{
    EACH_POINTER (const struct finding, found, scene->findings)
        if (found->kind == kind)
            return found;
    return NULL;
}
