/* The --json report, and the pieces of it that other commands write. docs/json.md describes it. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "profile/profile.h"

enum { REPORT_SCHEMA = 1 };

/* Each returns a new reference. */
json_t *report_json_text(const char *text);  /* null for NULL */
json_t *report_json_figure(uint64_t figure); /* null for FIGURE_UNKNOWN */
json_t *report_json_frame(const struct frame *frame);
json_t *report_json_stack(const struct stack *stack);
json_t *report_json_finding(const struct finding *finding);
/* Adds "count", "total_ns", "p50_ns", "p99_ns" and "max_ns" to `object`, and returns it. */
json_t *report_json_add_timing(json_t *object, const struct timing *timing);

/* Writes `value` and a line end, and takes the reference. */
void report_json_print(FILE *file, json_t *value);
/* The whole report. `top` cuts each list of rows; UINT64_MAX keeps all. */
void report_json_write(FILE *file, const struct profile *profile, uint64_t top);
