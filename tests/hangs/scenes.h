/* Plays a scenario of one of this suite's programs, and checks findings. */
#pragma once

#include "support/support.h"

#define SCENARIO(program, ...) ARGS(test_program("hangs/" program), __VA_ARGS__)

struct view {
    json_t *report;
    json_t *threads; /* the list of `threads --json` */
};

/* A program that has come to a standstill, seen while it lives and again after SIGKILL. */
struct standstill {
    struct view views[2];
    const char *runs;
};

#define EACH_VIEW(view, still) \
    for (const struct view *view = (still).views; view < (still).views + 2; view++)

/* Returns once exactly `threads` threads live, and each has long been in one call. */
void await_standstill(struct process *process, size_t threads);
struct standstill standstill_of(const char *const *argv, size_t threads);

size_t count_findings(const json_t *report, const char *kind);
/* Fails the test unless the report has exactly one of the kind, with a sentence and a fix. */
json_t *only_finding(const json_t *report, const char *kind, const char *severity);
void assert_no_finding(const json_t *report, const char *kind);
/* Whether any of the finding's stacks passes through the function. */
bool finding_shows(const json_t *finding, const char *function);
bool finding_has_lock(const json_t *finding, const char *name);
/* The names of the threads in the finding's list `key`, sorted, with counts: "a b*3". */
const char *names_in(const struct view *view, const json_t *finding, const char *key);
