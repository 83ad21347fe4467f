#pragma once

#include <stddef.h>
#include <stdint.h>

#define HASH_MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/* `hash` is 0 or an earlier result: two plain numbers would be known by their XOR alone. */
static inline uint64_t hash_add(uint64_t hash, uint64_t value)
{
    unsigned __int128 product =
        (unsigned __int128)(hash ^ value ^ HASH_MULTIPLIER) * UINT64_C(0xd6e8feb86659fd93);
    return (uint64_t)product + (uint64_t)(product >> 64);
}

static inline uint64_t hash_text(uint64_t hash, const char *text, size_t size)
{
    uint64_t word;
    size_t done = 0;
    for (; size - done >= sizeof word; done += sizeof word) {
        __builtin_memcpy(&word, text + done, sizeof word);
        hash = hash_add(hash, word);
    }
    for (word = size - done; done < size; done++)
        word = word << 8 | (unsigned char)text[done];
    return hash_add(hash, word);
}

/* An index into a table of 1 << bits entries. */
static inline size_t hash_index(uint64_t value, unsigned bits)
{
    return value * HASH_MULTIPLIER >> (64 - bits);
}
