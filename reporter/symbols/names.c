#include "symbols/names.h"

#include <libiberty/demangle.h>
#include <stdbool.h>
#include <string.h>

/* The demangler's own limit is 1,024 bytes, which templates pass. Its stack grows with the name. */
enum { LONGEST_DEMANGLED = 8192 };

void names_init(struct names *names)
{
    names->strings = g_string_chunk_new(1 << 16);
    names->readable = g_hash_table_new(NULL, NULL);
}

void names_clear(struct names *names)
{
    g_hash_table_unref(names->readable);
    g_string_chunk_free(names->strings);
}

const char *names_keep(struct names *names, char *text)
{
    const char *kept = g_string_chunk_insert_const(names->strings, text);
    g_free(text);
    return kept;
}

/* Other dots belong to the name: Go's `main.run`, Rust's `core..ops`. */
static bool is_clone_suffix(const char *word)
{
    static const char *const words[] = {"cold", "part",   "isra",       "constprop",   "lto_priv",
                                        "llvm", "__uniq", "localalias", "specialized", NULL};
    return g_strv_contains(words, word) || (*word && word[strspn(word, "0123456789")] == '\0');
}

static void cut_suffixes(char *symbol)
{
    symbol[strcspn(symbol, "@")] = '\0';
    for (char *dot; (dot = strrchr(symbol, '.')) && dot > symbol && is_clone_suffix(dot + 1);)
        *dot = '\0';
}

static char *demangle(const char *symbol)
{
    g_autofree char *bare = g_strdup(symbol);
    cut_suffixes(bare);
    int options = DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP;
    if (strlen(bare) <= LONGEST_DEMANGLED)
        options |= DMGL_NO_RECURSE_LIMIT;
    char *demangled = cplus_demangle(bare, options);
    return demangled ? demangled : g_steal_pointer(&bare);
}

const char *names_readable(struct names *names, const char *symbol)
{
    if (!symbol)
        return NULL;
    const char *name = g_hash_table_lookup(names->readable, symbol);
    if (!name) {
        name = names_keep(names, demangle(symbol));
        g_hash_table_insert(names->readable, (void *)symbol, (void *)name);
    }
    return name;
}
