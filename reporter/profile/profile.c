#include "profile/profile.h"

#include <string.h>

#include "profile/store.h"

enum { BLOCK_BYTES = 64 * 1024, ID_DIGITS = 12 };

static struct profile_store *store_new(void)
{
    struct profile_store *store = g_new0(struct profile_store, 1);
    store->memory = g_ptr_array_new_with_free_func(g_free);
    store->strings = g_hash_table_new(g_str_hash, g_str_equal);
    store->warned = g_hash_table_new(NULL, NULL);
    store->frames = store_new_frame_table();
    store->stacks = store_new_stack_table();
    store->rows = store_new_row_table();
    store->chains = g_ptr_array_new();
    store->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    store->timings = g_ptr_array_new_with_free_func((GDestroyNotify)timing_clear);
    store->findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    return store;
}

static void store_free(struct profile_store *store)
{
    g_ptr_array_unref(store->findings);
    g_ptr_array_unref(store->timings);
    g_ptr_array_unref(store->lists);
    g_ptr_array_unref(store->chains);
    g_hash_table_unref(store->rows);
    g_hash_table_unref(store->stacks);
    g_hash_table_unref(store->frames);
    g_hash_table_unref(store->warned);
    g_hash_table_unref(store->strings);
    g_ptr_array_unref(store->memory);
    g_free(store);
}

GPtrArray *store_new_list(struct profile *profile)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(profile->store->lists, list);
    return list;
}

#define NEW_EVENTS(type) g_array_new(false, true, sizeof(type))

struct profile *profile_new(void)
{
    struct profile *profile = g_new0(struct profile, 1);
    profile->store = store_new();
    GPtrArray **lists[] = {&profile->warnings, &profile->runs,   &profile->processes,
                           &profile->threads,  &profile->frames, &profile->stacks,
                           &profile->locks,    &profile->pins,   &profile->blocks,
                           &profile->findings};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = store_new_list(profile);
    profile->wait_events = NEW_EVENTS(struct wait_event);
    profile->hold_events = NEW_EVENTS(struct hold_event);
    profile->block_events = NEW_EVENTS(struct block_event);
    profile->order_events = NEW_EVENTS(struct order_event);
    profile->misuse_events = NEW_EVENTS(struct misuse_event);
    profile->spin_events = NEW_EVENTS(struct spin_event);
    profile->spawn_events = NEW_EVENTS(struct spawn_event);
    profile->blind_spots = NEW_EVENTS(struct blind_spot);
    profile->no_stack = profile_stack(profile, NULL, 0);
    profile->instance_limit = 1;
    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    GArray *events[] = {profile->wait_events,  profile->hold_events,   profile->block_events,
                        profile->order_events, profile->misuse_events, profile->spin_events,
                        profile->spawn_events, profile->blind_spots};
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
        g_array_unref(events[i]);
    g_clear_pointer(&profile->delay_events, g_array_unref);
    store_free(profile->store);
    g_free(profile);
}

static void *new_block(struct profile_store *store, size_t bytes)
{
    void *block = g_malloc0(bytes);
    g_ptr_array_add(store->memory, block);
    return block;
}

void *profile_alloc(struct profile *profile, size_t bytes)
{
    struct profile_store *store = profile->store;
    if (bytes > BLOCK_BYTES / 8)
        return new_block(store, bytes);
    bytes = (MAX(bytes, 1) + 7) & ~(size_t)7;
    if (bytes > store->unused_bytes) {
        store->unused = new_block(store, BLOCK_BYTES);
        store->unused_bytes = BLOCK_BYTES;
    }
    store->unused += bytes;
    store->unused_bytes -= bytes;
    return store->unused - bytes;
}

const char *profile_intern(struct profile *profile, const char *text)
{
    if (!text)
        return NULL;
    char *known = g_hash_table_lookup(profile->store->strings, text);
    if (known)
        return known;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (strcmp(valid, text) != 0)
        return profile_intern(profile, valid);
    size_t size = strlen(text) + 1;
    known = memcpy(profile_alloc(profile, size), text, size);
    g_hash_table_add(profile->store->strings, known);
    return known;
}

G_GNUC_PRINTF(2, 0)
static const char *intern_formatted(struct profile *profile, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return profile_intern(profile, text);
}

const char *profile_printf(struct profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = intern_formatted(profile, format, arguments);
    va_end(arguments);
    return text;
}

void profile_warn(struct profile *profile, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = (char *)intern_formatted(profile, format, arguments);
    va_end(arguments);
    if (g_hash_table_add(profile->store->warned, text))
        g_ptr_array_add(profile->warnings, text);
}

const char *profile_id(struct profile *profile, const char *first, ...)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    va_list arguments;
    va_start(arguments, first);
    for (const char *part = first; part; part = va_arg(arguments, const char *))
        g_checksum_update(checksum, (const guchar *)part, (gssize)strlen(part) + 1);
    va_end(arguments);
    return profile_printf(profile, "%.*s", ID_DIGITS, g_checksum_get_string(checksum));
}
