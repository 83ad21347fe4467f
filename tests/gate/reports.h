/* Saved reports with chosen figures, so that the rules can be tested without any timing. */
#pragma once

#include "analysis/gate.h"
/* The model and the test support each have a struct process. */
#define process background_process
#include "support/support.h"
#undef process

#define US(count) ((count)*1000LL)
#define MS(count) ((count)*1000000LL)

/* What is left out takes the value in the comment. */
struct sample {
    const char *lock;       /* "db_lock" */
    const char *lock_kind;  /* "mutex" */
    const char *call;       /* "recv" */
    const char *chain;      /* "ask;post;main", innermost first. The second function locks. */
    int line;               /* of the innermost frame; from its name */
    long long count;        /* 100 */
    long long each_ns;      /* 5 ms */
    long long quick_calls;  /* each of `quick_ns` */
    long long quick_ns;     /* 2 us */
    long long acquisitions; /* 1,000 */
    long long wait_ns;      /* 0 */
    bool maybe_preempted;
    bool no_pin; /* the calls are plain blocks */
};

#define SAMPLES(...)                      \
    (const struct sample[]){__VA_ARGS__}, \
        sizeof((const struct sample[]){__VA_ARGS__}) / sizeof(struct sample)

json_t *sample_report(long long duration_ns, const struct sample *samples, size_t count);
/* Writes it to a new scratch file, and gives the path. */
const char *report_file(const json_t *report);
struct profile *report_profile(const json_t *report);

/* Runs tests/gate/programs/PROGRAM under the shim, and gives its LOCKPROF_DIR. */
const char *record(const char *program, const char *const *arguments);
/* Saves what --json gives for the runs, and gives the path. */
const char *save_baseline(const char *runs);
/* The text with its lines joined, so that a test need not know where they wrap. */
const char *unwrapped(const char *text);

#define assert_status(outcome, wanted)                                                          \
    cr_assert_eq((outcome).status, wanted, "status %d:\n%s%s", (outcome).status, (outcome).out, \
                 (outcome).err)
