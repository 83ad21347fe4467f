#include "stack/stack.h"

#include "log/intern.h"

static bool covers(struct module_place place, uintptr_t address)
{
    return address >= place.start && address < place.end;
}

static OUT_OF_LINE uint32_t define(struct log_writer *writer, const uintptr_t *frames, size_t count)
{
    /* Modules first: their records cannot be written in the middle of this one. */
    uint32_t modules[LOG_MAX_FRAMES];
    uintptr_t addresses[LOG_MAX_FRAMES];
    struct module_place place = {0};
    for (size_t i = 0; i < count; i++) {
        if (!covers(place, frames[i] - 1))
            place = modules_locate(writer, frames[i] - 1);
        modules[i] = place.id;
        addresses[i] = frames[i] - place.bias;
    }
    uint8_t *at = log_begin(writer, LOG_STACK);
    uint32_t id = at ? intern_new_ids(INTERN_STACK, 1, LOG_MAX_IDS) : 0;
    if (!id)
        return 0;
    at = log_put(log_put(at, id), count);
    for (size_t i = 0; i < count; i++)
        at = log_put(log_put(at, modules[i]), addresses[i]);
    log_commit(writer, at);
    return id;
}

uint32_t stack_intern(struct log_writer *writer, const uintptr_t *frames, size_t count)
{
    uint64_t hash = hash_add(hash_add(0, INTERN_STACK), LOAD(modules_epoch));
    for (size_t i = 0; i < count; i++)
        hash = hash_add(hash, frames[i]);
    uint32_t id = intern_find(hash);
    if (!id && (id = define(writer, frames, count)))
        intern_add(hash, id);
    return id;
}

/* Memos are handed out in order, so that a thread with few stacks touches few pages. */
static size_t way_to_fill(struct stack_taker *taker, struct stack_set *set)
{
    for (size_t way = 0; way < STACK_WAYS; way++) {
        if (!set->memos[way]) {
            set->memos[way] = &taker->memos[taker->memo_count++];
            return way;
        }
    }
    return hash_index(++taker->evictions, 32) % STACK_WAYS;
}

uint32_t stack_take_anew(struct stack_taker *taker, struct log_writer *writer, struct caller caller,
                         unsigned limit)
{
    uint32_t epoch = LOAD(modules_epoch);
    struct walk *walk = &taker->walk;
    walk_stack(walk, &taker->bounds, caller, limit);
    uint32_t id = stack_intern(writer, walk->frames, walk->count);
    if (!id || walk->read_count > WALK_MAX_READS || (walk->used_first_fp && !caller.fp))
        return id;

    uint64_t key = stack_key(caller, limit);
    struct stack_set *set = stack_set_of(taker, key);
    size_t way = way_to_fill(taker, set);
    struct stack_memo *memo = set->memos[way];
    set->keys[way] = 0;
    IN_ORDER();
    memo->first_fp = walk->used_first_fp ? caller.fp : 0;
    memo->id = id;
    memo->epoch = epoch;
    memo->read_count = walk->read_count;
    memcpy(memo->reads, walk->reads, walk->read_count * sizeof *walk->reads);
    IN_ORDER();
    set->keys[way] = key;
    return id;
}
