/* Runs lockprof-report, and finds things in its JSON. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "support/command.h"

/* lockprof-report with these arguments. Any status but 0, 1 or 2 fails the test. */
#define REPORT(...) reporter_run(ARGS(__VA_ARGS__))
struct outcome reporter_run(const char *const *arguments);

/* `lockprof-report RUNS --json OPTIONS`, and the same for `threads`. `options` may be NULL. */
json_t *report_json(const char *runs, const char *const *options);
json_t *threads_json(const char *runs, const char *const *options);
/* Profiles a command that must succeed, and gives its report. */
json_t *profile_json(const char *const *argv, const char *const *env);

json_t *json_parse(const char *text);
/* For failure messages: compact, and cut short. */
const char *json_show(const json_t *json);

/* `path` is keys and indexes, as "locks.0.wait.count". json_at gives NULL where there is nothing;
 * the others then fail the test, as they do on another type. */
json_t *json_at(const json_t *json, const char *path);
long long json_int_at(const json_t *json, const char *path);
const char *json_text_at(const json_t *json, const char *path);
bool json_bool_at(const json_t *json, const char *path);
size_t json_size_at(const json_t *json, const char *path);

/* The first element of `list` whose `path` is the string `value`, or NULL. */
json_t *json_find(const json_t *list, const char *path, const char *value);

/* The first match. find_* give NULL if there is none; report_* fail the test. For a pin, a NULL
 * `lock` or `call` matches any. */
json_t *find_lock(const json_t *report, const char *name);
json_t *find_pin(const json_t *report, const char *lock, const char *call);
json_t *find_finding(const json_t *report, const char *kind);
json_t *report_lock(const json_t *report, const char *name);
json_t *report_pin(const json_t *report, const char *lock, const char *call);
json_t *report_finding(const json_t *report, const char *kind);

/* The innermost frame whose function's name contains `part`, or NULL. */
json_t *stack_frame(const json_t *stack, const char *part);

void assert_no_error_finding(const json_t *report);
