#include "stack/rules.h"

#include <linux/futex.h>
#include <time.h>

#include "arch/frames.h"
#include "host/sys.h"
#include "stack/decode.h"

enum { PROBES = 16, PROBE_STRIDE = 7 };
enum { UNLOCKED, LOCKED, CONTENDED, BROKEN };
enum { NAP_NS = 10 * 1000 * 1000, MAX_NAPS = 100, SPINS_PER_NAP = 2000 };

struct cached_rule rules[1 << RULES_BITS];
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

static struct cached_rule *probe(uintptr_t address, size_t step)
{
    return &rules[(rules_home(address) + step * step * PROBE_STRIDE) % COUNT_OF(rules)];
}

static bool search(uintptr_t address, struct rule *rule)
{
    for (size_t step = 0; step < PROBES; step++) {
        if (rules_read(probe(address, step), address, rule))
            return true;
    }
    return false;
}

static void add(uintptr_t address, struct rule rule)
{
    static size_t evictions;
    size_t step = 0;
    while (step < PROBES && probe(address, step)->address)
        step++;
    struct cached_rule *cached = probe(address, step < PROBES ? step : evictions++ % PROBES);
    STORE(cached->address, 0);
    __atomic_store(&cached->rule, &rule, __ATOMIC_RELEASE);
    PUBLISH(cached->address, address);
}

bool rules_find_elsewhere(uintptr_t address, struct rule *rule)
{
    *rule = (struct rule){0};
    if (search(address, rule))
        return true;
    if (!decode_is_ready() || LOAD(writer_lock) == BROKEN)
        return false;
    struct signal_mask mask = sys_block_signals();
    bool locked = lock();
    if (locked) {
        if (!search(address, rule))
            add(address, *rule = decode_rule(address));
        unlock();
    }
    sys_restore_signals(mask);
    return locked;
}

void rules_forget(uintptr_t start, uintptr_t end)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        uintptr_t address = LOAD(rules[i].address);
        if (address >= start && address <= end)
            REPLACE(rules[i].address, address, 0);
    }
}

const char *rules_after_fork(void)
{
    if (LOAD(writer_lock) == UNLOCKED)
        return NULL;
    STORE(writer_lock, BROKEN);
    return "Some stacks are cut short, because the process was forked while another thread was "
           "reading unwind tables.";
}
