#include "record/held.h"

#include "host/owner.h"
#include "record/origin.h"
#include "record/process.h"
#include "record/waiters.h"

enum { GROWTH = 8, MAX_HELD = 8192, MAX_SHIFT = 16, MAX_POLLS = 0xffff, SEARCH_ATTEMPTS = 4 };

#define SAME_PLACE(field) (offsetof(struct held, field) == offsetof(struct log_held, field))
_Static_assert(sizeof(struct held) == sizeof(struct log_held) && SAME_PLACE(site) &&
                   SAME_PLACE(origin) && SAME_PLACE(flags) && SAME_PLACE(since_ns),
               "readers take the list for struct log_held");

void held_start(struct thread *thread)
{
    thread->held_top = thread->held_floor = log_first_area(&thread->writer, thread->slot->held);
    thread->held_limit = thread->held_floor + HELD_FIRST_SIZE / sizeof(struct held);
}

void held_clear(struct thread *thread)
{
    while (thread->held_top > thread->held_floor)
        held_pop(thread, thread->held_top - 1);
}

/* Tells held_find_elsewhere to look again. */
static void note_moving(struct thread *thread)
{
    IN_ORDER();
    PUBLISH(thread->held_moves, thread->held_moves + 1);
    IN_ORDER();
}

static bool is_hole(const struct held *held)
{
    return !held->lock && held->flags & HELD_GONE;
}

/* A reader may meet the hold twice, but never half of it. */
static void move(struct held *to, const struct held *from)
{
    struct held copy = *from;
    copy.lock = 0;
    STORE(to->lock, 0);
    IN_ORDER();
    *to = copy;
    PUBLISH(to->lock, LOAD(from->lock));
}

/* The flag goes too, or a half-made entry there would be taken for a hole. */
static void drop_top(struct thread *thread)
{
    held_pop(thread, thread->held_top - 1);
    thread->held_top->flags = 0;
}

static void close_holes(struct thread *thread, struct held *from)
{
    note_moving(thread);
    struct held *kept = from;
    for (struct held *held = from; held < thread->held_top; held++) {
        if (!is_hole(held) && kept++ != held)
            move(kept - 1, held);
    }
    while (thread->held_top > kept)
        drop_top(thread);
    note_moving(thread);
}

static void make_hole(struct held *held)
{
    STORE(held->lock, 0);
    held->flags |= HELD_GONE;
}

static void drop_top_holes(struct thread *thread)
{
    while (thread->held_top > thread->held_floor && UNLIKELY(is_hole(thread->held_top - 1)))
        drop_top(thread);
}

void held_remove(struct thread *thread, struct held *held)
{
    if (LIKELY(held + 1 == thread->held_top)) {
        held_pop(thread, held);
    } else {
        make_hole(held);
        if (thread->held_top - held <= MAX_SHIFT)
            close_holes(thread, held);
    }
    drop_top_holes(thread);
}

static bool has_ended(const struct thread *thread, const struct held *held, bool is_mapped)
{
    uint64_t key = LOAD(held->lock);
    /* Without lifelines, glibc's idea of the thread's id may be another than the slot's. */
    return key && held_is_active(held) && !log_lock_is_shared(key) &&
           origin_knows_owner(held->origin) && process_has_lifelines() &&
           owner_denies((struct claim){(const void *)key, thread->slot->tid,
                                       held->flags & LOG_HOLD_READ, is_mapped});
}

bool held_confirm(struct thread *thread, struct held *held)
{
    if (LIKELY(!has_ended(thread, held, true)))
        return true;
    held_remove(thread, held);
    return false;
}

void held_confirm_all(struct thread *thread)
{
    for (struct held *held = thread->held_floor; held < thread->held_top; held++) {
        if (has_ended(thread, held, false))
            make_hole(held);
    }
    drop_top_holes(thread);
}

void held_remove_second(struct thread *thread)
{
    struct held *top = thread->held_top - 1, *second = top - 1;
    note_moving(thread);
    STORE(second->lock, 0);
    IN_ORDER();
    second->site = top->site;
    second->identity = top->identity;
    PUBLISH(second->lock, LOAD(top->lock));
    held_pop(thread, top);
    note_moving(thread);
}

static bool grow(struct thread *thread)
{
    size_t capacity = thread->held_limit - thread->held_floor;
    size_t count = thread->held_top - thread->held_floor;
    log_area area;
    struct held *list = capacity < MAX_HELD
                            ? log_new_area(&thread->writer, GROWTH * capacity * sizeof *list, &area)
                            : NULL;
    if (!list)
        return false;
    note_moving(thread);
    memcpy(list, thread->held_floor, count * sizeof *list);
    thread->held_floor = list;
    thread->held_top = list + count;
    thread->held_limit = list + GROWTH * capacity;
    PUBLISH(thread->slot->held, area);
    note_moving(thread);
    return true;
}

bool held_make_room(struct thread *thread)
{
    if (LIKELY(thread->held_top < thread->held_limit))
        return true;
    close_holes(thread, thread->held_floor);
    if (thread->held_top < thread->held_limit || grow(thread))
        return true;
    space_flag(LOG_PROCESS_MANY_HOLDS);
    return false;
}

static bool search_once(struct thread *owner, uint64_t key, bool remove, struct held *copy,
                        uint32_t moves)
{
    struct held *floor = LOAD(owner->held_floor), *top = LOAD(owner->held_top);
    /* The two are of one list only if it did not move meanwhile. */
    if (OBSERVE(owner->held_moves) != moves)
        return false;
    for (struct held *held = floor; held < top; held++) {
        if (OBSERVE(held->lock) != key || held->flags & LOG_HOLD_SUSPENDED)
            continue;
        struct held found = *held;
        if (remove && !REPLACE(held->lock, key, 0))
            continue;
        if (remove)
            FETCH_OR(held->flags, HELD_GONE);
        *copy = found;
        return true;
    }
    return false;
}

static bool search(struct thread *owner, uint64_t key, bool remove, struct held *copy)
{
    bool found = false;
    for (int attempt = 0; attempt < SEARCH_ATTEMPTS; attempt++) {
        uint32_t moves = OBSERVE(owner->held_moves);
        for (int spins = 0; moves % 2 && spins < 1000; spins++, arch_pause())
            moves = OBSERVE(owner->held_moves);
        found |= moves % 2 == 0 && search_once(owner, key, remove, copy, moves);
        if (moves % 2 == 0 && OBSERVE(owner->held_moves) == moves)
            break;
    }
    return found;
}

uint32_t held_find_elsewhere(const struct thread *thread, uint64_t key, bool remove,
                             struct held *copy)
{
    for (struct thread *owner = thread_first(); owner; owner = owner->next) {
        if (owner != thread && search(owner, key, remove, copy))
            return LOAD(owner->slot->thread);
    }
    return 0;
}

uint32_t held_stack(struct thread *thread, struct held *held)
{
    if (held->flags & LOG_HOLD_STACK)
        return held->site;
    uintptr_t site = held->site;
    return stack_intern(&thread->writer, &site, 1);
}

uint64_t held_mark(struct thread *thread, struct held *held)
{
    if (!(held->flags & HELD_MARKED)) {
        held->mark = ++thread->last_mark << 16;
        held->flags |= HELD_MARKED;
    }
    return held->mark;
}

void held_count_poll(struct thread *thread)
{
    struct held *held = thread->held_floor;
    for (int i = 0; i < LOG_MAX_LISTED_HOLDS && held < thread->held_top; i++, held++) {
        if (held->lock && (held_mark(thread, held) & MAX_POLLS) < MAX_POLLS)
            held->mark++;
    }
}

struct held_list held_list(struct thread *thread)
{
    struct held_list list;
    list.count = 0;
    bool too_many = thread->held_top - thread->held_floor > LOG_MAX_LISTED_HOLDS;
    for (struct held *held = thread->held_floor;
         held < thread->held_top && list.count < LOG_MAX_LISTED_HOLDS; held++) {
        if (!held_is_active(held) ||
            (too_many && list.count &&
             !(LOAD(*locks_waiters(held->lock, held->entry)) & WAITERS_WANTED)))
            continue;
        if (UNLIKELY(has_ended(thread, held, false))) {
            make_hole(held);
            continue;
        }
        held->site = held_stack(thread, held);
        held->flags |= LOG_HOLD_STACK;
        held_mark(thread, held);
        list.held[list.count++] = held;
    }
    drop_top_holes(thread);
    return list;
}

uint8_t *held_put(uint8_t *at, const struct held *held, uint64_t mark)
{
    return log_put_all(
        at, LOG_FIELDS(held->lock, held->origin, held->flags & HELD_LOGGED, held->site, mark));
}

HOT uint8_t *held_put_list(uint8_t *at, const struct held_list *list, bool with_marks)
{
    at = log_put(at, list->count);
    for (size_t i = 0; i < list->count; i++)
        at = held_put(at, list->held[i], with_marks ? list->held[i]->mark : 0);
    return at;
}
