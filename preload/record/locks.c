#include "record/locks.h"

#include "host/maps.h"
#include "host/memory.h"
#include "record/counter.h"
#include "record/origin.h"
#include "record/waiters.h"

enum { PROBES = 12, ATTEMPTS = 8, NO_ENTRY = 1 << LOCKS_BITS, ORIGIN_MASK = LOG_MAX_ORIGINS - 1 };
enum { MAPPING_LIFE_NS = 10 * 1000 * 1000 };

WIPED_TABLE struct lock_entry locks[1 << LOCKS_BITS];
/* For the entries of process-shared locks; 0 until worked out. */
static WIPED_TABLE uint64_t shared_keys[1 << LOCKS_BITS];

/* The home's cache line first, then two others. */
static uint32_t probe(uintptr_t address, unsigned step)
{
    uint32_t base = step < 4 ? locks_home(address) : hash_add(address, step / 4) % COUNT_OF(locks);
    return base ^ step % 4;
}

/* Entries never become empty again, so an empty one ends the search. */
INLINE uint32_t find_entry(uintptr_t address)
{
    if (LIKELY(locks_origin_at(locks_home(address), address) <= ORIGIN_MASK))
        return locks_home(address);
    for (unsigned step = 1; step < PROBES; step++) {
        uint32_t entry = probe(address, step);
        if (locks_origin_at(entry, address) <= ORIGIN_MASK)
            return entry;
        if (!LOAD(locks[entry].tag))
            break;
    }
    return NO_ENTRY;
}

/* Leaves the entry dead. Threads that race for one lock probe alike, so they end at one entry. */
static OUT_OF_LINE uint32_t claim_entry(uintptr_t address)
{
    uint64_t dead = address << LOCKS_ORIGIN_BITS;
    for (unsigned step = 0; step < 2 * PROBES; step++) {
        bool evicting = step >= PROBES;
        uint32_t entry = probe(address, step % PROBES);
        uint64_t tag = LOAD(locks[entry].tag);
        bool unwanted = !(LOAD(locks[entry].waiters) & WAITERS_COUNT);
        if ((tag ^ dead) > ORIGIN_MASK && (!(tag & ORIGIN_MASK) || (evicting && unwanted)) &&
            REPLACE(locks[entry].tag, tag, dead) && evicting)
            space_flag(LOG_PROCESS_MANY_LOCKS);
        if (locks_origin_at(entry, address) <= ORIGIN_MASK)
            return entry;
    }
    return NO_ENTRY;
}

/* The same in every process that maps the lock, wherever it does. */
static OUT_OF_LINE uint64_t shared_key_of(uintptr_t address)
{
    static __thread uint64_t found_ns;
    static __thread struct mapping mapping;
    uint64_t now_ns = run_now_ns();
    if (address < mapping.start || address >= mapping.end || now_ns - found_ns > MAPPING_LIFE_NS) {
        found_ns = now_ns;
        /* Without /proc, the address is right for memory that was mapped before a fork. */
        if (!maps_find(address, &mapping, NULL, 0))
            mapping = (struct mapping){.shared = true};
    }
    if (!mapping.shared)
        return address;
    uint64_t offset = address - mapping.start + mapping.offset;
    return hash_add(hash_add(hash_add(0, mapping.device), mapping.inode), offset) >> 16 | 1;
}

INLINE struct lock lock_at(struct lock_name name, uint32_t entry)
{
    uint64_t origin = entry == NO_ENTRY ? 0 : locks_origin_at(entry, name.address);
    if (!origin || origin > ORIGIN_MASK)
        return (struct lock){name.address, 0, 0};
    if (LIKELY(!(name.traits & LOCK_SHARED)))
        return (struct lock){name.address, entry, origin};
    if (!LOAD(shared_keys[entry]))
        STORE(shared_keys[entry], shared_key_of(name.address));
    return (struct lock){LOAD(shared_keys[entry]), entry, origin};
}

struct lock locks_find(struct lock_name name)
{
    return lock_at(name, find_entry(name.address));
}

INLINE uint32_t add(struct thread *thread, struct lock_name name, struct caller caller,
                    bool initialised)
{
    uint32_t entry = find_entry(name.address);
    bool may_be_global = entry == NO_ENTRY || LOAD(locks[entry].generation) % 2 == 0;
    struct origin origin = origin_of(thread, name, caller, initialised, may_be_global);
    if (UNLIKELY(entry == NO_ENTRY))
        entry = claim_entry(name.address);
    if (UNLIKELY(entry == NO_ENTRY || !origin.id))
        return NO_ENTRY;
    if (name.traits & LOCK_SHARED)
        STORE(shared_keys[entry], 0);
    uint64_t dead = name.address << LOCKS_ORIGIN_BITS;
    /* Nobody else may use a lock while it is being initialised. */
    if (initialised && LIKELY(locks_origin_at(entry, name.address) <= ORIGIN_MASK))
        PUBLISH(locks[entry].tag, dead | origin.id);
    else if (!REPLACE(locks[entry].tag, dead, dead | origin.id))
        return entry;
    STORE(locks[entry].generation, (locks[entry].generation | 1) + 1 + !origin.is_global);
    if (!origin.is_global)
        counter_add(thread, origin.id + 1);
    return entry;
}

static OUT_OF_LINE struct lock identify_new(struct thread *thread, struct lock_name name,
                                            struct caller caller)
{
    /* In a full table, another thread can take the entry at any step. */
    for (int attempt = 1;; attempt++) {
        uint32_t entry = add(thread, name, caller, false);
        struct lock lock = lock_at(name, entry);
        if (LIKELY(lock.origin) || entry == NO_ENTRY || attempt == ATTEMPTS)
            return lock;
    }
}

struct lock locks_identify(struct thread *thread, struct lock_name name, struct caller caller)
{
    struct lock lock = lock_at(name, find_entry(name.address));
    return LIKELY(lock.origin) ? lock : identify_new(thread, name, caller);
}

void locks_create(struct lock_name name, struct caller caller)
{
    struct thread *thread = thread_enter_for(caller);
    if (!thread)
        return;
    add(thread, name, caller, true);
    thread_leave(thread);
}

void locks_destroy(uintptr_t address)
{
    uint32_t entry = find_entry(address);
    if (entry != NO_ENTRY)
        STORE(locks[entry].tag, address << LOCKS_ORIGIN_BITS);
}

void locks_forget(uintptr_t start, uintptr_t end)
{
    for (size_t entry = 0; entry < COUNT_OF(locks); entry++) {
        uint64_t tag = LOAD(locks[entry].tag), address = tag >> LOCKS_ORIGIN_BITS;
        if (address >= start && address < end)
            REPLACE(locks[entry].tag, tag, address << LOCKS_ORIGIN_BITS);
    }
}
