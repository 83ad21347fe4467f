/* Turns the addresses in a log into names, from the binaries and debug files on this machine.
 *
 * A name is right or absent, never a guess: a file counts only if it is the one that was recorded.
 * Addresses are a module's own, with its load bias taken off. Everything returned belongs to the
 * `struct symbols` and lives as long. Strings are as the file has them, so may be invalid UTF-8.
 * Files are read on first use and answers are cached. For one thread at a time. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct symbols Symbols; /* for g_autoptr */
struct symbols_module;

/* `debug_dirs` (NULL, or a list that ends in NULL) are searched for binaries and separate debug
 * files, before /usr/lib/debug. `sysroot` (or NULL) is tried in front of each recorded path. */
struct symbols *symbols_new(const char *const *debug_dirs, const char *sysroot);
void symbols_free(struct symbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Symbols, symbols_free)

/* A module as the log describes it. */
struct symbols_identity {
    const char *path;
    const uint8_t *build_id; /* raw bytes */
    size_t build_id_size;    /* 0: there is none, and the next two identify the file */
    uint64_t file_size;
    uint64_t file_mtime_s;
};

/* Never NULL. Equal identities give the same module, so many processes share one. */
struct symbols_module *symbols_module(struct symbols *symbols,
                                      const struct symbols_identity *identity);

enum symbols_state {
    SYMBOLS_FULL,       /* functions, files and lines */
    SYMBOLS_NAMES_ONLY, /* a symbol table, but no debug information */
    SYMBOLS_STRIPPED,   /* exported names only */
    /* In the states below no name is known. */
    SYMBOLS_MISSING,
    SYMBOLS_CHANGED,    /* the file at that path is another build */
    SYMBOLS_UNREADABLE, /* no permission, not a regular file, or not ELF */
};

enum symbols_state symbols_module_state(struct symbols_module *module);

/* Why no name is known and what to do, as a sentence that starts with the path; else NULL. */
const char *symbols_module_problem(struct symbols_module *module);

/* Signs of locking that the shim cannot see. */
enum symbols_fact {
    SYMBOLS_IS_GO = 1 << 0,
    SYMBOLS_IS_RUST = 1 << 1,
    SYMBOLS_IS_STATIC = 1 << 2,     /* a program that no dynamic loader starts */
    SYMBOLS_NEEDS_LIBGOMP = 1 << 3, /* or is libgomp itself */
    SYMBOLS_IS_FOREIGN = 1 << 4,    /* built for another architecture or word size */
    SYMBOLS_NEEDS_ASAN = 1 << 5,    /* a shared runtime, which insists on being loaded first */
};

/* Bits of enum symbols_fact; 0 if the file cannot be used. */
unsigned symbols_module_facts(struct symbols_module *module);

/* The same for whatever file is at `path` now, such as a program that ran without the shim. */
unsigned symbols_file_facts(const char *path);

/* The first library that the file at `path` needs whose name starts with `prefix`, such as
 * "libasan.so.8" for "libasan.so", or NULL. The caller frees it. */
char *symbols_file_needed(const char *path, const char *prefix);

struct symbols_frame {
    const char *function; /* demangled, as "shop::Cart<int>::checkout()"; NULL if unknown */
    const char *file;     /* as the compiler was given it, as "src/cart.cc"; NULL if unknown */
    const char *path;     /* `file` joined to the folder it was compiled in, to read the source */
    unsigned line;        /* 0 if unknown */
    bool inlined;         /* into the next frame */
};

/* The frames of the call that returns to `return_address`, innermost first; the byte before it is
 * what is looked up. `*count` is at least 1, and the last frame is never inlined. A compiler's
 * clones (`f.cold`, `f.part.0`) are named `f`. */
const struct symbols_frame *symbols_frames(struct symbols_module *module, uint64_t return_address,
                                           size_t *count);

/* Says that symbols_frames will be asked this, so that many units can be read at once. */
void symbols_expect(struct symbols_module *module, uint64_t return_address);

/* The demangled name of the variable that holds `address`, and how far into it that is; or NULL. */
const char *symbols_variable(struct symbols_module *module, uint64_t address, uint64_t *offset);

/* What tells that variable from other static ones of the same name, as "cache.c"; else NULL. */
const char *symbols_variable_label(struct symbols_module *module, uint64_t address);
