#include "record/order.h"

#include "host/memory.h"
#include "host/tiers.h"

enum { ORDER_BITS = 16, PAIR_BITS = 13, THREAD_BITS = 24 };
enum { THREAD_MASK = (1 << THREAD_BITS) - 1, SEVERAL_THREADS = THREAD_MASK };
/* Two origins with many locks each have more orders than are worth a record, or a lookup. */
enum { LOOKUPS_PER_PAIR = 4096 };

/* A print's high bits, and the one thread that has used the order. */
static WIPED_TABLE uint64_t orders[1 << ORDER_BITS];
static WIPED_TABLE uint16_t pair_lookups[1 << PAIR_BITS];

static bool is_news(uint64_t print, uint32_t thread)
{
    uint64_t hash = hash_add(print, 0), tag = hash & ~(uint64_t)THREAD_MASK;
    thread %= SEVERAL_THREADS;
    for (size_t step = 0; step < TIER_PLACES; step++) {
        uint64_t *place = tiers_place(orders, COUNT_OF(orders), hash, step);
        if (!LOAD(*place) && REPLACE(*place, 0, tag | thread))
            return true;
        uint64_t seen = LOAD(*place), user = seen ^ tag;
        if (user <= THREAD_MASK)
            return user != thread && user != SEVERAL_THREADS &&
                   REPLACE(*place, seen, tag | SEVERAL_THREADS);
    }
    STORE(*tiers_victim(orders, COUNT_OF(orders), hash, hash >> 20), tag | thread);
    return true;
}

static uint64_t generation_of(const struct held *held)
{
    return log_lock_is_shared(held->lock) ? 0 : LOAD(locks[held->entry].generation);
}

static void log_order(struct thread *thread, struct lock lock, unsigned flags, struct caller caller)
{
    struct held_list list = held_list(thread);
    struct held wanted = {.lock = lock.key,
                          .site = thread_stack(thread, caller),
                          .origin = lock.origin,
                          .flags = flags | LOG_HOLD_STACK,
                          .entry = lock.entry};
    uint8_t *at = list.count ? log_begin(&thread->writer, LOG_ORDER) : NULL;
    if (!at)
        return;
    at = log_put(log_put_time(&thread->writer, at, run_now_ns()), list.count + 1);
    for (size_t i = 0; i < list.count; i++)
        at = held_put(at, list.held[i], generation_of(list.held[i]));
    log_commit(&thread->writer, held_put(at, &wanted, generation_of(&wanted)));
}

void order_learn(struct thread *thread, struct lock lock, unsigned flags, struct caller caller)
{
    uint64_t print = order_pair_print(thread, lock);
    uint16_t *lookups = &pair_lookups[hash_add(print, 0) % COUNT_OF(pair_lookups)];
    if (LOAD(*lookups) < LOOKUPS_PER_PAIR) {
        STORE(*lookups, LOAD(*lookups) + 1);
        print = order_print(thread, lock, flags);
        if (is_news(print, thread->slot->thread))
            log_order(thread, lock, flags, caller);
    }
    *order_cache_for(thread, print) = order_check_bits(print);
    thread->knows_orders = true;
}
