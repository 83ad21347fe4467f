/* A lock's waiters word. Waiters write it and holders read it, since glibc's own lock word hides
 * sleepers from a holder that barged in. Any wait that begins or ends changes it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "host/compiler.h"

enum {
    WAITERS_COUNT = (1 << 18) - 1,
    WAITERS_WOKEN = 1 << 18,   /* a condition's sleeper was signalled and needs the lock back */
    WAITERS_GAVE_UP = 1 << 19, /* a waiter left; the next release still has to answer for it */
    WAITERS_WANTED = WAITERS_COUNT | WAITERS_WOKEN | WAITERS_GAVE_UP,
    WAITERS_CHANGE = 1 << 20,
};

INLINE void waiters_join(uint32_t *word)
{
    FETCH_ADD(*word, WAITERS_CHANGE + 1);
}

INLINE void waiters_leave(uint32_t *word)
{
    FETCH_ADD(*word, WAITERS_CHANGE - 1);
}

void waiters_give_up(uint32_t *word, uint64_t since_ns);
/* For a holder that saw WAITERS_GAVE_UP: when the earliest such wait began, or UINT64_MAX. */
uint64_t waiters_collect_given_up(uint32_t *word);

void waiters_wake(uint32_t *word, uint64_t now_ns);
void waiters_all_awake(uint32_t *word);
/* For a holder that saw WAITERS_WOKEN: whether its hold made that a wait. */
bool waiters_kept_woken(uint32_t *word, uint64_t since_ns, uint64_t end_ns);
/* For a sleeper that is back: whether some hold did so after it was signalled. */
bool waiters_were_kept(const uint32_t *word, uint64_t signalled_ns);
