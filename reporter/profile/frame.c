#include <inttypes.h>
#include <string.h>

#include "profile/function_name.h"
#include "profile/store.h"

static guint hash_frame(gconstpointer data)
{
    const struct frame *frame = data;
    uint64_t hash = store_hash(frame->line, (uintptr_t)frame->function);
    hash = store_hash(store_hash(hash, (uintptr_t)frame->file), (uintptr_t)frame->module);
    return (guint)store_hash(hash, frame->offset);
}

static gboolean frames_equal(gconstpointer first, gconstpointer second)
{
    const struct frame *a = first, *b = second;
    return a->function == b->function && a->file == b->file && a->module == b->module &&
           a->offset == b->offset && a->line == b->line && a->inlined == b->inlined;
}

GHashTable *store_new_frame_table(void)
{
    return g_hash_table_new(hash_frame, frames_equal);
}

static bool is_runtime_module(const char *module)
{
    static const char *const prefixes[] = {"libc.so",      "libpthread.so", "ld-linux",
                                           "libstdc++.so", "libc++.so",     "libc++abi.so",
                                           "libgcc_s.so",  "libstd-",       "linux-vdso"};
    for (size_t i = 0; module && i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(module, prefixes[i]))
            return true;
    return false;
}

static bool is_runtime_file(const char *file)
{
    static const char *const parts[] = {"/include/c++/",     "library/std/src/",
                                        "library/core/src/", "library/alloc/src/",
                                        "-linux-gnu/bits/",  "-linux-gnu/c++/"};
    for (size_t i = 0; file && i < G_N_ELEMENTS(parts); i++)
        if (strstr(file, parts[i]))
            return true;
    return false;
}

/* "main::{lambda#1}::operator()" is "a lambda in main": with a line, nothing more is needed. */
static const char *plain_name(struct profile *profile, const char *name)
{
    const char *lambda = strstr(name, "::{lambda"), *closure = strstr(name, "::{{closure}}");
    const char *by_clang = strstr(name, "::$_");
    lambda = by_clang && (!lambda || by_clang < lambda) ? by_clang : lambda;
    if (lambda && g_str_has_suffix(name, "::operator()"))
        return profile_printf(profile, "a lambda in %.*s", (int)(lambda - name), name);
    if (closure && g_str_has_suffix(name, "}}"))
        return profile_printf(profile, "a closure in %.*s", (int)(closure - name), name);
    return name;
}

static const char *sentence_text(struct profile *profile, const struct frame *frame)
{
    if (!frame->file)
        return frame->short_name;
    const char *slash = strrchr(frame->file, '/'), *file = slash ? slash + 1 : frame->file;
    if (frame->line == 0)
        return profile_printf(profile, "%s (%s)", frame->short_name, file);
    return profile_printf(profile, "%s (%s:%" PRIu32 ")", plain_name(profile, frame->short_name),
                          file, frame->line);
}

static void derive(struct profile *profile, struct frame *frame)
{
    frame->runtime = is_runtime_module(frame->module) || is_runtime_file(frame->file);
    if (frame->function) {
        g_autofree char *short_name = function_name_shorten(frame->function);
        frame->name = frame->function;
        frame->short_name = profile_intern(profile, short_name);
        frame->runtime |= function_name_is_runtime(short_name);
        frame->wrapper = function_name_is_wrapper(short_name);
    } else if (frame->module) {
        frame->name = profile_printf(profile, "%s+0x%" PRIx64, frame->module, frame->offset);
        frame->short_name = frame->name;
    } else {
        /* Its address differs from run to run, so it must not reach an id. */
        frame->name = frame->short_name = profile_intern(profile, "[generated code]");
    }
    frame->text = sentence_text(profile, frame);
}

const struct frame *profile_frame(struct profile *profile, const struct frame *given)
{
    struct frame key = {
        .function = profile_intern(profile, given->function),
        .file = profile_intern(profile, given->file),
        .module = profile_intern(profile, given->module),
        .offset = given->function ? 0 : given->offset,
        .line = given->line,
        .inlined = given->inlined,
    };
    struct frame *frame = g_hash_table_lookup(profile->store->frames, &key);
    if (frame)
        return frame;
    frame = profile_alloc(profile, sizeof *frame);
    *frame = key;
    frame->path = profile_intern(profile, given->path);
    frame->index = profile->frames->len;
    derive(profile, frame);
    g_ptr_array_add(profile->frames, frame);
    g_hash_table_add(profile->store->frames, frame);
    return frame;
}
