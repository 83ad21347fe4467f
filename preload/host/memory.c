#include "host/memory.h"

#include <sys/mman.h>

#include "arch/frames.h"
#include "host/sys.h"

enum { CACHE_LINE = 64, FIRST_ARENA = 128 << 10, ARENA = 512 << 10, STOCK = 7 << 20 };
enum { LEFT_BITS = 64 - ARCH_ADDRESS_BITS };
_Static_assert(STOCK / CACHE_LINE < 1 << LEFT_BITS, "an arena's size must fit beside its address");

extern HIDDEN char memory_wiped_start[], memory_wiped_end[];

static WIPED_TABLE char first_arena[FIRST_ARENA];
/* The next free address << LEFT_BITS | cache lines left. A child carries on from here, so that the
 * pointer that its one thread inherits stays a pointer to zeros. */
static uint64_t arena;

/* All that a fork wipes; enough for a process with one thread. */
static struct region {
    uintptr_t start, size;
} regions[16];
static uint32_t region_count;

static void use_arena(uintptr_t start, size_t size)
{
    STORE(arena, start << LEFT_BITS | size / CACHE_LINE);
}

static long wipe_on_fork(uintptr_t start, size_t size)
{
    /* One touch of a huge page would make megabytes resident. */
    SYS(SYS_madvise, start, size, MADV_NOHUGEPAGE);
    uint32_t index = FETCH_ADD(region_count, 1);
    if (index < COUNT_OF(regions))
        regions[index] = (struct region){start, size};
    return SYS(SYS_madvise, start, size, MADV_WIPEONFORK);
}

void memory_set_wiping(bool wipes)
{
    for (size_t i = 0; i < region_count && i < COUNT_OF(regions); i++)
        SYS(SYS_madvise, regions[i].start, regions[i].size,
            wipes ? MADV_WIPEONFORK : MADV_KEEPONFORK);
}

long memory_start(void)
{
    use_arena((uintptr_t)first_arena, sizeof first_arena);
    return wipe_on_fork((uintptr_t)memory_wiped_start,
                        (uintptr_t)memory_wiped_end - (uintptr_t)memory_wiped_start);
}

static bool add_arena(size_t size)
{
    long start = SYS(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start < 0 || wipe_on_fork(start, size) < 0)
        return false;
    use_arena(start, size);
    return true;
}

void *memory_take(size_t size)
{
    size = memory_round_up(size, CACHE_LINE);
    for (;;) {
        uint64_t seen = LOAD(arena);
        uintptr_t start = seen >> LEFT_BITS;
        size_t left = (seen & ((1U << LEFT_BITS) - 1)) * CACHE_LINE;
        if (left < size) {
            if (size > ARENA || !add_arena(ARENA))
                return NULL;
        } else if (REPLACE(arena, seen, (start + size) << LEFT_BITS | (left - size) / CACHE_LINE)) {
            return (void *)start;
        }
    }
}

void memory_stock_up(void)
{
    add_arena(STOCK);
}

static long populate(const void *start, size_t size, int advice)
{
    uintptr_t slack = (uintptr_t)start % MEMORY_PAGE;
    return SYS(SYS_madvise, (uintptr_t)start - slack, slack + size, advice);
}

void memory_touch(void *start, size_t size)
{
    populate(start, size, MADV_POPULATE_WRITE);
}

bool memory_is_readable(const void *start, size_t size, bool if_unknown)
{
    long result = populate(start, size, MADV_POPULATE_READ);
    bool is_unknown = result == -EPERM || result == -ENOSYS;
    return is_unknown ? if_unknown && (uintptr_t)start >= MEMORY_PAGE : result == 0;
}
