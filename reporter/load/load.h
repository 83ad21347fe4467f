/* Finds runs and reads their logs into a profile. */
#pragma once

#include "profile/profile.h"

/* What to do with a folder that holds several runs. */
enum run_choice { RUNS_NEWEST, RUNS_ALL, RUNS_ONLY_ONE };

struct load_options {
    struct filters filters;
    enum run_choice choice;
    const char *debug_dir; /* or NULL */
    const char *sysroot;   /* or NULL */
    /* Called now and then with the work done so far. May be NULL. */
    void (*progress)(void *context, const char *step, uint64_t done, uint64_t total);
    void *progress_context;
};

/* `paths` ends with NULL; each is a run, its log, or a folder of runs. The profile is not analysed
 * yet. Damage that leaves something sound is a warning in it, not an error. */
struct profile *load_runs(const char *const *paths, const struct load_options *options,
                          GError **error);
