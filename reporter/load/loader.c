#include "load/loader.h"

#include <string.h>

/* A real event takes a few bytes of the log for its times alone, and a log is read twice. */
enum { KEPT_PER_BYTE_READ = 50, FREE_KEPT_BYTES = 32 << 20 };

void loader_charge(struct run_loader *run, size_t bytes)
{
    run->kept_bytes += bytes;
    if (run->kept_bytes > run->recording->bytes_read * KEPT_PER_BYTE_READ + FREE_KEPT_BYTES)
        run->recording->over_limit = true;
}

/* GLib's own hash of a pointer drops the upper half, and addresses share their low bits. */
static guint hash_number(gconstpointer key)
{
    return (guint)(GPOINTER_TO_SIZE(key) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

GHashTable *loader_new_table(GDestroyNotify free_value)
{
    return g_hash_table_new_full(hash_number, NULL, NULL, free_value);
}

lock_instance loader_instance(struct process_loader *loader, uint64_t key)
{
    if (key == 0)
        return 0;
    GHashTable *table = log_lock_is_shared(key) ? loader->run->shared_instances : loader->instances;
    lock_instance instance = GPOINTER_TO_UINT(g_hash_table_lookup(table, GSIZE_TO_POINTER(key)));
    if (instance == 0) {
        instance = loader->profile->instance_limit++;
        g_hash_table_insert(table, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(instance));
    }
    return instance;
}

const char *loader_text(struct profile *profile, struct record_text text)
{
    g_autofree char *terminated = g_strndup(text.bytes, text.size);
    return profile_intern(profile, terminated);
}
