/* Gives the calling thread's stack an id, and defines it in the log if it is new. A thread
 * remembers its recent stacks, and checks one by rereading the few words that decided it. */
#pragma once

#include "host/hash.h"
#include "log/writer.h"
#include "stack/modules.h"
#include "stack/walk.h"

enum { STACK_SET_BITS = 3, STACK_WAYS = 4 };

struct stack_memo {
    uintptr_t first_fp; /* 0 if it did not matter */
    uint32_t id;
    uint32_t epoch;
    uint64_t read_count;
    uint64_t reads[WALK_MAX_READS];
} __attribute__((aligned(64)));

struct stack_taker {
    struct bounds bounds;
    struct stack_set {
        uint64_t keys[STACK_WAYS];
        struct stack_memo *memos[STACK_WAYS];
    } __attribute__((aligned(64))) sets[1 << STACK_SET_BITS];
    unsigned memo_count, evictions;
    struct walk walk;
    struct stack_memo memos[STACK_WAYS << STACK_SET_BITS];
};

INLINE bool stack_memo_holds(const struct stack_memo *memo, struct caller caller)
{
    if (memo->epoch != LOAD(modules_epoch) || (memo->first_fp && memo->first_fp != caller.fp))
        return false;
        /* In order, so that each word read is one that a walk would have read too. */
#pragma GCC unroll 4
    for (size_t i = 0; i < memo->read_count; i++) {
        uint64_t read = memo->reads[i];
        if (caller.return_slot[read >> ARCH_ADDRESS_BITS] !=
            (read & ((UINT64_C(1) << ARCH_ADDRESS_BITS) - 1)))
            return false;
    }
    return true;
}

uint32_t stack_take_anew(struct stack_taker *taker, struct log_writer *writer, struct caller caller,
                         unsigned limit);

INLINE uint64_t stack_key(struct caller caller, unsigned limit)
{
    return *caller.return_slot * HASH_MULTIPLIER + (uintptr_t)caller.return_slot * 256 + limit;
}

INLINE struct stack_set *stack_set_of(struct stack_taker *taker, uint64_t key)
{
    return &taker->sets[hash_index(key, STACK_SET_BITS)];
}

/* At most `limit` frames. 0 if the log has no room for a new stack. */
INLINE uint32_t stack_take(struct stack_taker *taker, struct log_writer *writer,
                           struct caller caller, unsigned limit)
{
    uint64_t key = stack_key(caller, limit);
    struct stack_set *set = stack_set_of(taker, key);
    for (size_t way = 0; way < STACK_WAYS; way++) {
        if (set->keys[way] == key && stack_memo_holds(set->memos[way], caller))
            return set->memos[way]->id;
    }
    return stack_take_anew(taker, writer, caller, limit);
}

uint32_t stack_intern(struct log_writer *writer, const uintptr_t *frames, size_t count);
