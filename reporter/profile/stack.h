/* Frames and stacks, with names. The profile interns both, so equal ones are the same pointer. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* As in the log, a line inside a function: two lines of one function are two frames. */
struct frame {
    const char *function; /* demangled; NULL if there is no symbol */
    const char *file;     /* NULL if unknown */
    const char *path;     /* `file` in the folder where it was compiled, or NULL; not compared */
    const char *module;   /* the file's base name; NULL if the code is in none */
    uint64_t offset;      /* in the module; kept only where `function` is NULL */
    uint32_t line;        /* 0 if unknown */
    bool inlined;

    /* The rest is derived by profile_frame. No string is NULL. */
    bool runtime;           /* of libc or a language's standard library */
    bool wrapper;           /* its name says that it only passes on a lock call */
    uint32_t index;         /* in profile->frames */
    const char *name;       /* `function`, else "module+0xoffset" */
    const char *short_name; /* `name` less parameters, template arguments and clone suffixes */
    const char *text;       /* for a sentence: "post_entry (ledger.c:26)" */
};

/* Without symbols, only equal frames are known to. */
bool frames_share_function(const struct frame *a, const struct frame *b);

/* Never NULL in the model: an unknown stack is profile->no_stack, of depth 0. */
struct stack {
    uint32_t index; /* in profile->stacks */
    uint32_t depth;
    const struct frame *frames[]; /* innermost first */
};

/* The frame to show a user: the innermost that is neither runtime nor wrapper, failing that the
 * innermost. NULL at depth 0. */
const struct frame *stack_site(const struct stack *stack);
/* Its position; 0 at depth 0. */
uint32_t stack_site_depth(const struct stack *stack);
/* Its `text`, or "an unknown place". */
const char *stack_site_text(const struct stack *stack);
/* Whether a frame of the program's own has only an offset, so that a rebuild changes its ids. */
bool stack_is_stripped(const struct stack *stack);
/* How many of the outermost frames of `stack` were already running when the lock was taken at
 * `acquired_at`. The frames further in run under the lock. */
uint32_t stack_shared_depth(const struct stack *stack, const struct stack *acquired_at);
/* Whether the JDK is loading a class, or initialising one of its own. A class loader of the
 * program's own is the program's business. */
bool stack_is_class_loading(const struct stack *stack);
/* Whether a JVM made the call for its own ends, which shows only if the shim was not attached. */
bool stack_is_hotspots(const struct stack *stack);
