/* This process's share of the log: its own chunk, and room for the others. */
#pragma once

#include "host/compiler.h"
#include "log/format.h"

struct space {
    struct log_process *process; /* NULL until this process has begun to record */
    uint64_t process_offset;
    bool nearly_full; /* what is left of LOCKPROF_MAX_SIZE is kept for definitions */
};

extern HIDDEN struct space space;

/* Zeroed pages that are safe to write; `start` is NULL if there were none. */
struct piece {
    void *start;
    uint64_t offset;
};

/* Once for each program: maps the small reserve, which forked children inherit. */
void space_open(void);

struct piece space_take(uint64_t size);
/* The same for events, which LOCKPROF_MAX_SIZE limits. */
struct piece space_take_limited(uint64_t size);
/* Whether so much more would still leave LOCKPROF_MAX_SIZE far off. */
bool space_has_room(uint64_t size);
/* Lets go of this process's mapping; the log keeps what was written. */
void space_unmap(void *start, uint64_t size);
/* Takes the pages around `start` out of resident memory, but leaves them safe to touch. */
void space_rest(void *start, uint64_t size);

/* Makes a piece visible to readers. All else in it must be ready. */
void space_publish(struct piece piece, enum log_chunk_kind kind, uint64_t size, uint64_t slot,
                   uint64_t position);

/* Maps the large reserve, before the host puts the file out of reach. If it is about to forbid
 * system calls too, the reserve must be `allocated` now. */
void space_prepare_for_confinement(bool allocated);

void space_flag(enum log_process_flag flag);
