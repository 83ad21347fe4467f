/* The run's one file: joining or creating it, and mapping more of it. No descriptor outlasts a
 * call. */
#pragma once

#include <stddef.h>

#include "host/compiler.h"
#include "log/format.h"

struct run {
    struct log_header *header;
    struct log_clock clock; /* a copy, away from the header's busy cache lines */
    bool shuts_out_programs;
};

extern HIDDEN struct run run;

INLINE uint64_t run_now_ns(void)
{
    return log_clock_now_ns(&run.clock);
}

/* Processors' counters may differ by a hair, and a thread may move between them. */
INLINE uint64_t run_elapsed_ns(uint64_t start_ns, uint64_t end_ns)
{
    return end_ns > start_ns ? end_ns - start_ns : 0;
}

/* Joins the run that the environment names, or begins one. Says why if it cannot begin one. */
bool run_open(void);

/* Programs started from now on are not to record, since trying could kill them. */
void run_shut_out_programs(void);

/* Such a program's environment: `host`, with its name of the run changed. `copy` has the size that
 * the first function gives. */
size_t run_environment_size(char *const *host);
char *const *run_shut_out_environment(char *const *host, char **copy);

/* Claims `size` more bytes of the file and maps them; NULL if it cannot. They are not on disk yet
 * unless `allocated`. */
char *run_extend(uint64_t size, bool allocated, uint64_t *offset);

/* Puts private zeros in place of all that this process has mapped of the file, and so for good. */
bool run_can_detach(void);
void run_detach(void);

INLINE bool run_is_detached(void)
{
    return !LOAD(run.header->magic);
}

/* Maps bytes that some process of the run has claimed. */
char *run_map(uint64_t offset, uint64_t size, bool allocated);
