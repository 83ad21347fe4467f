/* The state that the files of the log loader share: for all runs, for one run, for one process. */
#pragma once

#include "load/load.h"
#include "log/recording.h"
#include "symbols/symbols.h"

struct loader {
    struct profile *profile;
    const struct load_options *options;
    struct symbols *symbols;
    GRegex *lock_filter; /* or NULL */
    GRegex *thread_filter;
    GHashTable *modules; /* struct symbols_module -> struct known_module */
};

struct run_loader {
    struct loader *loader;
    struct profile *profile;
    struct recording *recording;
    struct run *run;
    uint64_t from_ns; /* --from and --to, on the profile's time line */
    uint64_t to_ns;
    GHashTable *shared_instances; /* lock key -> lock_instance */
    GHashTable *shared_rows;      /* lock key -> struct lock */
    GHashTable *locked_files;     /* the profile's strings */
    GArray *child_ends;           /* struct child_end */
    uint64_t kept_bytes;
    uint64_t slots_done; /* for progress */
    uint64_t slots_total;
};

struct child_end {
    uint64_t time_ns;
    uint32_t pid;
    int status;
};

struct process_loader {
    struct run_loader *run;
    struct profile *profile;
    const struct process_copy *copy;
    struct process *process; /* until the run is read, `ended_ns` is its last sign of life */
    struct definitions *definitions;
    struct totals *totals;
    GHashTable *instances;      /* lock key -> lock_instance */
    GHashTable *thread_sources; /* id -> struct thread_source */
    struct java_reader *java;   /* NULL until a record needs it */
    GArray *creations;          /* struct creation */
    struct thread *thread;      /* whose records are being read */
};

/* Counts memory that is kept for a record. A log that needs too much for its size is refused. */
void loader_charge(struct run_loader *run, size_t bytes);

/* A table whose keys are 64-bit numbers. */
GHashTable *loader_new_table(GDestroyNotify free_value);

/* A log's time on the profile's time line. It shows that the process lived until then. */
static inline uint64_t loader_time(struct process_loader *loader, uint64_t log_ns)
{
    uint64_t time_ns = loader->run->run->start_ns + log_ns;
    loader->process->ended_ns = MAX(loader->process->ended_ns, time_ns);
    return time_ns;
}

/* The same for something that starts then and lasts a while. Returns the start. */
static inline uint64_t loader_span(struct process_loader *loader, uint64_t log_ns,
                                   uint64_t duration_ns)
{
    return loader_time(loader, log_ns + duration_ns) - duration_ns;
}

/* Cuts a stretch of time to --from and --to. Returns false if nothing is left. */
static inline bool loader_cut(const struct run_loader *run, uint64_t *start_ns,
                              uint64_t *duration_ns)
{
    uint64_t end_ns = *start_ns + *duration_ns;
    if (*start_ns >= run->to_ns || (*start_ns < run->from_ns && end_ns <= run->from_ns))
        return false;
    *start_ns = MAX(*start_ns, run->from_ns);
    *duration_ns = MIN(end_ns, run->to_ns) - *start_ns;
    return true;
}

lock_instance loader_instance(struct process_loader *loader, uint64_t key);
const char *loader_text(struct profile *profile, struct record_text text);
