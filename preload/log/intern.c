#include "log/intern.h"

#include "host/hash.h"
#include "host/memory.h"
#include "host/tiers.h"

enum { TABLE_SIZE = 1 << 17, ID_MASK = LOG_MAX_IDS - 1 };

/* The hash's high bits, and the id in place of its low ones, which chose the bucket. */
static WIPED_TABLE uint64_t table[TABLE_SIZE];
static WIPED uint32_t last_ids[INTERN_KINDS];

uint32_t intern_find(uint64_t hash)
{
#pragma GCC unroll 24
    for (size_t step = 0; step < TIER_PLACES; step++) {
        uint64_t entry = OBSERVE(*tiers_place(table, TABLE_SIZE, hash, step));
        if ((entry ^ hash) <= ID_MASK || !entry)
            return entry & ID_MASK;
    }
    return 0;
}

void intern_add(uint64_t hash, uint32_t id)
{
    uint64_t entry = (hash & ~(uint64_t)ID_MASK) | id;
    for (size_t step = 0; step < TIER_PLACES; step++) {
        uint64_t *place = tiers_place(table, TABLE_SIZE, hash, step);
        if (!LOAD(*place) && REPLACE(*place, 0, entry))
            return;
    }
    PUBLISH(*tiers_victim(table, TABLE_SIZE, hash, id), entry);
}

uint32_t intern_new_ids(enum intern_kind kind, uint32_t count, uint32_t limit)
{
    if (LOAD(last_ids[kind]) + count >= limit)
        return 0;
    uint32_t first = FETCH_ADD(last_ids[kind], count) + 1;
    return first + count <= limit ? first : 0;
}

uint32_t intern_text(struct log_writer *writer, const char *text)
{
    if (!text || !*text)
        return 0;
    uint64_t hash = hash_text(hash_add(0, INTERN_TEXT), text, strnlen(text, LOG_MAX_TEXT));
    uint32_t id = intern_find(hash);
    if (id)
        return id;
    uint8_t *at = log_begin(writer, LOG_TEXT);
    if (!at || !(id = intern_new_ids(INTERN_TEXT, 1, LOG_MAX_IDS)))
        return 0;
    log_commit(writer, log_put_text(log_put(at, id), text));
    intern_add(hash, id);
    return id;
}
