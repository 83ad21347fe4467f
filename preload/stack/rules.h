/* The rule for each return address seen so far. Threads read it without writing. */
#pragma once

#include "host/compiler.h"
#include "host/hash.h"
#include "stack/rule.h"

enum { RULES_BITS = 16 };

struct cached_rule {
    uintptr_t address;
    struct rule rule;
};

extern HIDDEN struct cached_rule rules[1 << RULES_BITS];

INLINE bool rules_read(const struct cached_rule *cached, uintptr_t address, struct rule *rule)
{
    if (OBSERVE(cached->address) != address)
        return false;
    __atomic_load(&cached->rule, rule, __ATOMIC_ACQUIRE);
    return LOAD(cached->address) == address; /* it was not replaced meanwhile */
}

/* Code that lies together shares pages of the table, so a small program touches few. */
INLINE size_t rules_home(uintptr_t address)
{
    return (hash_index(address >> 16, RULES_BITS) + (address & 0xffff) / 32) % (1 << RULES_BITS);
}

bool rules_find_elsewhere(uintptr_t address, struct rule *rule);

/* False if the rule cannot be had just now. */
INLINE bool rules_find(uintptr_t address, struct rule *rule)
{
    if (LIKELY(rules_read(&rules[rules_home(address)], address, rule)))
        return true;
    struct rule found;
    bool known = rules_find_elsewhere(address, &found);
    *rule = found;
    return known;
}

void rules_forget(uintptr_t start, uintptr_t end);

/* In a new child. Returns NULL, or why it will learn no more rules. */
const char *rules_after_fork(void);
