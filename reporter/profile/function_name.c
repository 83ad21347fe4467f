#include "profile/function_name.h"

#include <glib.h>
#include <string.h>

/* ---- Short names ---- */

/* Just past the bracket that closes the one at `at`, or the end. */
static const char *skip_brackets(const char *at)
{
    char open = *at, close = open == '(' ? ')' : open == '[' ? ']' : open == '{' ? '}' : '>';
    for (int depth = 0; *at; at++) {
        if (*at == '-' && at[1] == '>')
            at++;
        else if (*at == open)
            depth++;
        else if (*at == close && --depth == 0)
            return at + 1;
    }
    return at;
}

/* Brackets and spaces after "operator" are part of the name. */
static const char *copy_operator(GString *name, const char *at)
{
    const char *end = at + strlen("operator");
    if (g_str_has_prefix(end, "()"))
        end += 2;
    else if (*end == ' ')
        end += strcspn(end, "(<");
    else
        end += strspn(end, "+-*/%^&|~!=<>,[]");
    g_string_append_len(name, at, end - at);
    return end + (*end == ' ');
}

static bool starts_operator(const GString *name, const char *at)
{
    if (!g_str_has_prefix(at, "operator") || (name->len > 0 && name->str[name->len - 1] != ':'))
        return false;
    char next = at[strlen("operator")];
    return !g_ascii_isalnum(next) && next != '_' && next != '.' && next != ':';
}

/* Rust's "<Type as Trait>::method" is named for the type. */
static const char *copy_rust_type(GString *name, const char *at)
{
    const char *end = skip_brackets(at);
    at += strspn(at, "<&*");
    for (const char *const *word = (const char *const[]){"mut ", "const ", "dyn ", NULL}; *word;
         word++)
        at += g_str_has_prefix(at, *word) ? strlen(*word) : 0;
    while (at < end && !strchr(" <>(", *at)) {
        if (*at == '[')
            at = skip_brackets(at);
        else
            g_string_append_c(name, *at++);
    }
    return end;
}

static bool is_qualifier(const char *at)
{
    static const char *const qualifiers[] = {" const", " volatile", " &", " ["};
    for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++)
        if (g_str_has_prefix(at, qualifiers[i]))
            return true;
    return false;
}

/* Parameters, and the "const" that follows them. */
static const char *skip_parameters(const char *at)
{
    at = skip_brackets(at);
    while (is_qualifier(at) && at[1] != '[')
        at += 1 + strcspn(at + 1, " :");
    return at;
}

char *function_name_shorten(const char *full)
{
    GString *name = g_string_new(NULL);
    const char *at = *full == '<' ? copy_rust_type(name, full) : full;
    while (*at) {
        if (g_str_has_prefix(at, "(anonymous namespace)::")) {
            at += strlen("(anonymous namespace)::");
        } else if (starts_operator(name, at)) {
            at = copy_operator(name, at);
        } else if (*at == '(') {
            at = skip_parameters(at);
        } else if (*at == '[' || (*at == '<' && (at == full || at[-1] != '.'))) {
            if (g_str_has_suffix(name->str, "::")) /* Rust's "f::<T>" */
                g_string_truncate(name, name->len - 2);
            at = skip_brackets(at);
        } else if (*at == ' ') {
            if (g_str_has_suffix(name->str, "{unnamed"))
                g_string_append_c(name, ' ');
            else if (!g_str_has_prefix(at, " [")) /* what came before was a return type */
                g_string_truncate(name, 0);
            at++;
        } else {
            g_string_append_c(name, *at++);
        }
    }
    if (name->len == 0)
        g_string_assign(name, full);
    return g_string_free(name, false);
}

/* ---- Runtimes ---- */

bool function_name_is_runtime(const char *name)
{
    static const char *const prefixes[] = {
        "std::",
        "__gnu_cxx::",
        "__gthread_",
        "__glibcxx_",
        "__libcpp_",
        "__libc_",
        "__pthread",
        "__cxxabiv1::",
        "__rust_",
        "java.",
        "jdk.",
        "sun.",
        "javax.",
        "com.sun.crypto.",
        "com.sun.jmx.",
        "com.sun.jndi.",
        "com.sun.management.",
        "com.sun.net.",
        "com.sun.org.",
        "com.sun.security.",
        "com.sun.tools.",
    };
    static const char *const names[] = {"_start", "start_thread", "execute_native_thread_routine",
                                        NULL};
    /* A C++ project can have a namespace "core" too, so only Rust's own modules count. */
    static const char *const rust[] = {"core::ops::",  "core::ptr::", "core::panic",
                                       "core::iter::", "core::mem::", "alloc::boxed::",
                                       "alloc::sync::"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(rust); i++)
        if (g_str_has_prefix(name, rust[i]))
            return true;
    return g_strv_contains(names, name);
}

/* ---- Wrappers ----
 * A wrapper's name is made of the words of locking, and says nothing of what is locked. */

/* Whatever comes before one of these is a library's prefix: uv_mutex_lock. */
static const char *const primitives[] = {"mutex",  "mtx",       "rwlock", "spinlock",
                                         "prlock", "cond",      "futex",  "condvar",
                                         "sem",    "semaphore", NULL};
static const char *const lock_words[] = {"lock",      "unlock",    "trylock", "timedlock",
                                         "rdlock",    "wrlock",    "relock",  "acquire",
                                         "tryrdlock", "trywrlock", NULL};
static const char *const plain_words[] = {
    "init",      "initialize", "initialise", "new",       "create",    "make",    "alloc",
    "allocate",  "destroy",    "free",       "take",      "get",       "release", "enter",
    "leave",     "exit",       "try",        "timed",     "read",      "write",   "rd",
    "wr",        "rw",         "shared",     "exclusive", "recursive", "spin",    "wait",
    "timedwait", "signal",     "broadcast",  "notify",    "post",      "all",     "one",
    "until",     "internal",   "impl",       "slow",      "fast",      "inline",  "safe",
    "checked",   "do",         "my",         "x",         "os",        "sys",     "thread",
    "pthread",   "posix",      "platform",   "crypto",    "py",        "pr",      "wrapper",
    "wrap",      "helper",     "or",         "die",       NULL};
/* The last word of a class that is a lock, or that guards one. */
static const char *const class_words[] = {"lock",     "guard", "locker", "var",
                                          "variable", "latch", NULL};

/* Splits at underscores, digits and changes of case: "RWMutex_init" is rw, mutex, init. */
static GPtrArray *split_words(const char *at, const char *end)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    while (at < end) {
        const char *start = at;
        while (at < end && g_ascii_isupper(*at) && (at == start || !g_ascii_islower(at[1])))
            at++;
        if (at - start <= 1)
            while (at < end && (g_ascii_islower(*at) || *at & 0x80))
                at++;
        if (at > start)
            g_ptr_array_add(words, g_ascii_strdown(start, at - start));
        else
            at++;
    }
    return words;
}

static bool is_locking_word(const char *word)
{
    return g_strv_contains(primitives, word) || g_strv_contains(lock_words, word);
}

/* Where the words of locking that end the name begin. */
static guint locking_suffix(const GPtrArray *words)
{
    guint start = words->len;
    while (start > 0 && (is_locking_word(words->pdata[start - 1]) ||
                         g_strv_contains(plain_words, words->pdata[start - 1])))
        start--;
    return start;
}

static bool is_wrapper_function(const GPtrArray *words)
{
    guint start = locking_suffix(words);
    for (guint i = start; i < words->len; i++) {
        if (start == 0 && is_locking_word(words->pdata[i]))
            return true;
        if (i + 1 < words->len && g_strv_contains(primitives, words->pdata[i]))
            return true;
    }
    return false;
}

static bool is_lock_class(const GPtrArray *words)
{
    for (guint i = words->len; i > 0; i--) {
        const char *word = words->pdata[i - 1];
        if (g_strv_contains(primitives, word) || g_strv_contains(class_words, word))
            return true;
        if (!g_strv_contains(plain_words, word) && strcmp(word, "base") != 0)
            break;
    }
    return false;
}

/* Where the part of a C++, Rust or Java name that ends at `end` begins. */
static const char *part_start(const char *name, const char *end)
{
    while (end > name && end[-1] != ':' && end[-1] != '.')
        end--;
    return end;
}

bool function_name_is_wrapper(const char *name)
{
    const char *end = name + strlen(name), *method = part_start(name, end), *scope_end = method;
    g_autoptr(GPtrArray) words = split_words(method, end);
    while (scope_end > name && strchr(":.", scope_end[-1]))
        scope_end--;
    const char *scope = part_start(name, scope_end);
    g_autoptr(GPtrArray) scope_words = split_words(scope, scope_end);
    method += *method == '~';
    bool constructor = end - method == scope_end - scope && !memcmp(method, scope, end - method);
    if (is_lock_class(scope_words) && (constructor || locking_suffix(words) == 0))
        return true;
    /* In Account::lock, the class says what is locked. */
    bool in_class = scope < scope_end && g_ascii_isupper(*scope);
    return !in_class && is_wrapper_function(words);
}
