/* The rule for each return address seen so far. Threads read it without writing. */
#pragma once

#include "host/compiler.h"
#include "host/hash.h"
#include "host/sys.h"
#include "stack/rule.h"

enum { RULES_BITS = 16 };

struct cached_rule {
    uintptr_t address;
    struct rule rule;
};

extern HIDDEN struct cached_rule rules[1 << RULES_BITS];
/* Only this many are in use, since a page's first touch costs microseconds. A power of two. */
extern HIDDEN size_t rules_capacity;

INLINE bool rules_read(const struct cached_rule *cached, uintptr_t address, struct rule *rule)
{
    if (OBSERVE(cached->address) != address)
        return false;
    __atomic_load(&cached->rule, rule, __ATOMIC_ACQUIRE);
    return LOAD(cached->address) == address; /* it was not replaced meanwhile */
}

INLINE struct cached_rule *rules_probe(uintptr_t address, size_t step)
{
    return &rules[(hash_index(address, RULES_BITS) + step) & (LOAD(rules_capacity) - 1)];
}

bool rules_find_elsewhere(uintptr_t address, struct rule *rule, struct signal_mask *mask);

/* False if the rule cannot be had just now. One new rule is often followed by more, so signals may
 * be left blocked: start with `mask` zeroed, and pass it to sys_restore_signals in the end. */
INLINE bool rules_find(uintptr_t address, struct rule *rule, struct signal_mask *mask)
{
    if (LIKELY(rules_read(rules_probe(address, 0), address, rule)))
        return true;
    struct rule found;
    bool known = rules_find_elsewhere(address, &found, mask);
    *rule = found;
    return known;
}

void rules_forget(uintptr_t start, uintptr_t end);

/* In a new child. Returns NULL, or why it will learn no more rules. */
const char *rules_after_fork(void);
