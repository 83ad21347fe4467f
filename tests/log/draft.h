/* Writes logs by hand, from the description of the format alone, so that a test knows every answer
 * and can write what the shim never would. */
#pragma once

#include <glib.h>

#include "load/load.h"
#include "support/files.h"
#include "support/text.h"

#define MS UINT64_C(1000000)
#define US UINT64_C(1000)

/* The ids that draft_process defines. Stack N is one frame, at offset 0x100 * N of "app". */
enum { GLOBAL_ORIGIN = 1, HEAP_ORIGIN = 2, STACKS = 4 };
#define GLOBAL_NAME "app+0x4000"
#define HEAP_NAME "app+0x100"

struct draft {
    struct log_header header;
    GPtrArray *processes;
};

struct draft_process {
    struct log_process fields;
    GPtrArray *slots;
};

struct draft_slot {
    struct log_slot fields;
    struct log_held held[4];
    uint64_t counters[8];
    struct log_tally tallies[8];
    GByteArray *stream;
    GByteArray *buffer;
    uint64_t previous_ns;
    uint64_t offset;        /* these two are set by draft_bytes */
    uint64_t stream_offset; /* of the first byte of its stream */
};

struct draft *draft_new(void);
/* One that exits after a second, with a first slot for its thread 1, "main". */
struct draft_process *draft_process(struct draft *draft, uint32_t pid);
struct draft_slot *draft_main(const struct draft_process *process);
/* The thread's tid is the pid plus its id, less one. */
struct draft_slot *draft_slot(struct draft_process *process, uint32_t thread, const char *name);

/* A record of numbers. Lists are numbers too. A `time` is given as it is. */
#define PUT(slot, type, ...) PUT_WITH_TEXT(slot, type, NULL, 0, __VA_ARGS__)
/* The same, with `text` in front of the number at index `at`. */
#define PUT_WITH_TEXT(slot, type, text, at, ...)                     \
    draft_put(slot, type, text, at, (const uint64_t[]){__VA_ARGS__}, \
              sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))
void draft_put(struct draft_slot *slot, unsigned type, const char *text, size_t text_at,
               const uint64_t *numbers, size_t count);
/* Moves the buffer to the stream. */
void draft_flush(struct draft_slot *slot, bool compress);

uint64_t draft_counter(uint64_t value);
uint64_t draft_tally_key(enum log_tally_kind kind, uint64_t subject, uint64_t stack,
                         uint64_t bucket);

GByteArray *draft_bytes(struct draft *draft);
/* Each writes a run with this name in the scratch folder, and returns its folder. */
const char *draft_save(struct draft *draft, const char *name);
const char *draft_save_bytes(const void *bytes, size_t size, const char *name);

/* The profile of some runs, which must load; and the message of some that must not. */
#define LOAD(paths, ...) draft_load(paths, &(struct load_options){.debug_dir = NULL, __VA_ARGS__})
#define LOAD_ERROR(paths, ...) \
    draft_load_error(paths, &(struct load_options){.debug_dir = NULL, __VA_ARGS__})
struct profile *draft_load(const char *const *paths, const struct load_options *options);
const char *draft_load_error(const char *const *paths, const struct load_options *options);

struct lock *lock_named(const struct profile *profile, const char *name);
/* All of its warnings, a line each. */
const char *warnings_of(const struct profile *profile);

#define assert_figure(actual, expected)                                                     \
    cr_assert_eq((uint64_t)(actual), (uint64_t)(expected), "%s is %llu, not %llu", #actual, \
                 (unsigned long long)(actual), (unsigned long long)(expected))
