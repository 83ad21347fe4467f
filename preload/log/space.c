#include "log/space.h"

#include <sys/mman.h>

#include "host/memory.h"
#include "host/settings.h"
#include "host/sys.h"
#include "log/run.h"

enum { FIRST_EXTENT = 16 << 10, MAX_EXTENT = 1 << 20, MAX_MARGIN = 16 << 20 };
enum { SMALL_RESERVE, LARGE_RESERVE };
static const uint64_t RESERVE_SIZES[] = {512 << 10, 16 << 20};
enum { RETRY_NS = 100 * 1000 * 1000, NAP_NS = 200 * 1000, MAX_NAPS = 5000 };

/* A mapped part of the file, from which threads carve pieces. */
struct extent {
    char *start;
    uint64_t offset, size;
    uint64_t *used; /* in the header for a reserve, which the run shares */
    bool allocated;
    uint64_t own_used;
};

WIPED struct space space;
static WIPED struct extent *current;
static WIPED uint64_t taken, retry_ns;
static struct extent reserves[COUNT_OF(RESERVE_SIZES)];

void space_flag(enum log_process_flag flag)
{
    if (space.process && !(LOAD(space.process->flags) & flag))
        FETCH_OR(space.process->flags, flag);
}

static void map_reserve(size_t index, bool allocated)
{
    struct log_reserve *shared = &run.header->reserves[index];
    struct extent *reserve = &reserves[index];
    uint64_t size = RESERVE_SIZES[index], offset = 0;
    if (reserve->start && reserve->allocated >= allocated)
        return;
    char *start = LOAD(shared->offset) ? NULL : run_extend(size, allocated, &offset);
    if (start && !REPLACE(shared->offset, 0, offset)) {
        SYS(SYS_munmap, start, size);
        start = NULL;
    }
    offset = LOAD(shared->offset);
    if (!start && offset)
        start = run_map(offset, size, allocated);
    if (start) {
        *reserve = (struct extent){LOAD(reserve->start), offset, size, &shared->used, false, 0};
        PUBLISH(reserve->start, start);
        PUBLISH(reserve->allocated, allocated);
    } else if (reserve->start && allocated) {
        /* The path is gone already, as after chroot, but the mapping is enough. */
        reserve->allocated = SYS(SYS_madvise, reserve->start, size, MADV_POPULATE_WRITE) == 0;
    }
}

void space_open(void)
{
    map_reserve(SMALL_RESERVE, false);
}

void space_prepare_for_confinement(bool allocated)
{
    map_reserve(LARGE_RESERVE, allocated);
}

static struct piece carve(struct extent *extent, uint64_t size)
{
    if (!extent || !OBSERVE(extent->start) || (LOAD(sys_sealed) && !extent->allocated))
        return (struct piece){0};
    /* The reserves' counts were in the header. */
    if (run_is_detached())
        return (struct piece){0};
    uint64_t used;
    do {
        used = LOAD(*extent->used);
        if (used + size > extent->size)
            return (struct piece){0};
    } while (!REPLACE(*extent->used, used, used + size));
    /* A full disk is an error here; at a plain write it would be SIGBUS. */
    if (!extent->allocated &&
        SYS(SYS_madvise, extent->start + used, size, MADV_POPULATE_WRITE) < 0) {
        REPLACE(*extent->used, used + size, used);
        STORE(retry_ns, run_now_ns() + RETRY_NS);
        return (struct piece){0};
    }
    return (struct piece){extent->start + used, extent->offset + used};
}

static bool may_retry(void)
{
    uint64_t when_ns = LOAD(retry_ns);
    return !when_ns || run_now_ns() >= when_ns;
}

/* Extents grow with the log, so that the unused end of the last stays a small share of it. */
static struct piece carve_new_extent(uint64_t size)
{
    uint64_t wanted = memory_round_up(LOAD(taken) / 4, FIRST_EXTENT), offset = 0;
    wanted = wanted > MAX_EXTENT ? MAX_EXTENT : wanted;
    wanted = wanted < FIRST_EXTENT ? FIRST_EXTENT : wanted;
    wanted = wanted < size ? size : wanted / size * size;
    char *start = run_extend(wanted, false, &offset);
    struct extent *extent = start ? memory_take(sizeof *extent) : NULL;
    if (!extent)
        return (struct piece){0};
    *extent = (struct extent){start, offset, wanted, &extent->own_used, false, 0};
    struct piece piece = carve(extent, size);
    PUBLISH(current, extent);
    return piece;
}

/* Threads take turns, or a crowd of new ones could use up the host's descriptors between them. The
 * wait is bounded, in case the one ahead has been stopped. */
static struct piece extend_in_turn(uint64_t size)
{
    static WIPED bool is_extending;
    struct signal_mask mask = sys_block_signals();
    bool has_turn = REPLACE(is_extending, false, true);
    for (int naps = 0; !has_turn && naps < MAX_NAPS; naps++) {
        sys_sleep(NAP_NS);
        has_turn = REPLACE(is_extending, false, true);
    }
    struct piece piece = carve(OBSERVE(current), size);
    if (!piece.start)
        piece = carve_new_extent(size);
    if (has_turn)
        PUBLISH(is_extending, false);
    sys_restore_signals(mask);
    return piece;
}

struct piece space_take(uint64_t size)
{
    struct piece piece = may_retry() ? carve(OBSERVE(current), size) : (struct piece){0};
    if (!piece.start && may_retry())
        piece = extend_in_turn(size);
    for (size_t i = COUNT_OF(reserves); !piece.start && i-- > 0;) {
        if (reserves[i].allocated || may_retry())
            piece = carve(&reserves[i], size);
    }
    if (piece.start) {
        FETCH_ADD(taken, size);
    } else {
        if (may_retry())
            STORE(retry_ns, run_now_ns() + RETRY_NS);
        space_flag(LOG_PROCESS_OUT_OF_SPACE);
    }
    return piece;
}

struct piece space_take_limited(uint64_t size)
{
    uint64_t margin = settings.max_size / 8 < MAX_MARGIN ? settings.max_size / 8 : MAX_MARGIN;
    uint64_t total = LOAD(taken) + size;
    if (total > settings.max_size - margin) {
        STORE(space.nearly_full, true);
        space_flag(LOG_PROCESS_AT_MAX_SIZE);
    }
    return total > settings.max_size ? (struct piece){0} : space_take(size);
}

bool space_has_room(uint64_t size)
{
    return LOAD(taken) + size <= settings.max_size / 2;
}

void space_rest(void *start, uint64_t size)
{
    uintptr_t slack = (uintptr_t)start % LOG_PAGE;
    SYS(SYS_madvise, (uintptr_t)start - slack, slack + size, MADV_DONTNEED);
}

void space_unmap(void *start, uint64_t size)
{
    /* A reserve stays whole, since it may have to be allocated in one call. */
    for (size_t i = 0; i < COUNT_OF(reserves); i++) {
        if ((uintptr_t)start - (uintptr_t)reserves[i].start < reserves[i].size) {
            space_rest(start, size);
            return;
        }
    }
    SYS(SYS_munmap, start, size);
}

void space_publish(struct piece piece, enum log_chunk_kind kind, uint64_t size, uint64_t slot,
                   uint64_t position)
{
    struct log_chunk *chunk = piece.start;
    *chunk = (struct log_chunk){0, kind, size / LOG_PAGE, space.process_offset, slot, position};
    PUBLISH(chunk->magic, LOG_CHUNK_MAGIC);
}
