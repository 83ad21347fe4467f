#include "stack/rules.h"

#include <linux/futex.h>
#include <time.h>

#include "arch/frames.h"
#include "host/memory.h"
#include "stack/decode.h"

enum { PROBES = 16, FIRST_CAPACITY = 256, ENTRIES_PER_RULE = 4 };
enum { UNLOCKED, LOCKED, CONTENDED, BROKEN };
enum { NAP_NS = 10 * 1000 * 1000, MAX_NAPS = 100, SPINS_PER_NAP = 2000 };

struct cached_rule rules[1 << RULES_BITS];
size_t rules_capacity = FIRST_CAPACITY;
static uint32_t writer_lock;

/* Gives up in the end: a shorter stack is better than a stuck host. */
static bool lock(void)
{
    if (REPLACE(writer_lock, UNLOCKED, LOCKED))
        return true;
    for (int naps = 0; naps < MAX_NAPS && LOAD(writer_lock) != BROKEN;) {
        if (__atomic_exchange_n(&writer_lock, CONTENDED, __ATOMIC_ACQUIRE) == UNLOCKED)
            return true;
        struct timespec nap = {.tv_nsec = NAP_NS};
        long result = SYS(SYS_futex, &writer_lock, FUTEX_WAIT_PRIVATE, CONTENDED, &nap);
        for (int i = 0; result == -EPERM && i < SPINS_PER_NAP && LOAD(writer_lock); i++)
            arch_pause();
        naps += result == -ETIMEDOUT || result == -EPERM;
    }
    return false;
}

static void unlock(void)
{
    if (__atomic_exchange_n(&writer_lock, UNLOCKED, __ATOMIC_RELEASE) == CONTENDED)
        SYS(SYS_futex, &writer_lock, FUTEX_WAKE_PRIVATE, 1);
}

static bool search(uintptr_t address, struct rule *rule)
{
    for (size_t step = 0; step < PROBES; step++) {
        if (rules_read(rules_probe(address, step), address, rule))
            return true;
    }
    return false;
}

static void add(uintptr_t address, struct rule rule)
{
    static size_t evictions;
    size_t step = 0;
    while (step < PROBES && rules_probe(address, step)->address)
        step++;
    struct cached_rule *cached = rules_probe(address, step < PROBES ? step : evictions++ % PROBES);
    STORE(cached->address, 0);
    __atomic_store(&cached->rule, &rule, __ATOMIC_RELEASE);
    PUBLISH(cached->address, address);
}

/* A reader that misses a rule while it moves goes on to wait for the lock, and looks again. */
static void grow(void)
{
    size_t old_capacity = rules_capacity;
    memory_touch(rules + old_capacity, old_capacity * sizeof *rules);
    STORE(rules_capacity, 2 * old_capacity);
    for (size_t i = 0; i < old_capacity; i++) {
        struct cached_rule moved = rules[i];
        if (moved.address && REPLACE(rules[i].address, moved.address, 0))
            add(moved.address, moved.rule);
    }
}

static struct rule learn(uintptr_t address)
{
    static size_t learnt;
    if (++learnt * ENTRIES_PER_RULE > rules_capacity && rules_capacity < COUNT_OF(rules))
        grow();
    struct rule rule = decode_rule(address);
    add(address, rule);
    return rule;
}

bool rules_find_elsewhere(uintptr_t address, struct rule *rule, struct signal_mask *mask)
{
    *rule = (struct rule){0};
    if (search(address, rule))
        return true;
    if (!decode_is_ready() || LOAD(writer_lock) == BROKEN)
        return false;
    if (!mask->changed)
        *mask = sys_block_signals();
    if (!lock())
        return false;
    if (!search(address, rule))
        *rule = learn(address);
    unlock();
    return true;
}

void rules_forget(uintptr_t start, uintptr_t end)
{
    /* The lock keeps rules from moving past the search. */
    struct signal_mask mask = sys_block_signals();
    bool locked = lock();
    for (size_t i = 0; i < LOAD(rules_capacity); i++) {
        uintptr_t address = LOAD(rules[i].address);
        if (address >= start && address <= end)
            REPLACE(rules[i].address, address, 0);
    }
    if (locked)
        unlock();
    sys_restore_signals(mask);
}

const char *rules_after_fork(void)
{
    if (LOAD(writer_lock) == UNLOCKED)
        return NULL;
    STORE(writer_lock, BROKEN);
    return "Some stacks are cut short, because the process was forked while another thread was "
           "reading unwind tables.";
}
