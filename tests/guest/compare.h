/* Runs a host with and without the shim, and fails the test if it can tell the difference. */
#pragma once

#include "support/support.h"

struct comparison {
    const char *program; /* in programs/ */
    const char *host;
    int status;        /* that it ends with */
    const char *limit; /* an option of prlimit to start it under */
    /* Another library to preload, before or after the shim. */
    const char *preload_first, *preload_last;
    bool misuses_locks; /* so findings of severity "error" are right */
    bool may_lose; /* it leaves the shim no room: loss is allowed, if the report owns up to it */
    bool once;     /* too slow to run a second time with every event kept */
};

/* Also checks that recording went on. Returns the report of the run with default settings. */
#define COMPARE(file, name, ...) \
    compare_host((struct comparison){.program = file, .host = name, __VA_ARGS__})
json_t *compare_host(struct comparison comparison);

/* A test that is named after its host. */
#define HOST_TEST(file, name, ...)          \
    Test(file, name)                        \
    {                                       \
        COMPARE(#file, #name, __VA_ARGS__); \
    }

void assert_same_outcome(struct outcome bare, struct outcome profiled);
/* Checks that the report has each proof that a host printed in `out`. */
void assert_proofs(const json_t *report, const char *out);

/* The sum of `path` over the rows of `list` whose `key` starts with `name`. */
long long sum_rows(const json_t *report, const char *list, const char *key, const char *name,
                   const char *path);
