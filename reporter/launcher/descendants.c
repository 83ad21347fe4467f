#include "launcher/descendants.h"

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process in uninterruptible sleep may never die, so the wait for it has an end. */
enum { MAX_ROUNDS = 500, ROUND_US = 10000 };

/* 0 if it is gone. */
static pid_t parent_of(const char *pid)
{
    g_autofree char *path = g_build_filename("/proc", pid, "stat", NULL);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    const char *name_end = strrchr(text, ')');
    return name_end && strlen(name_end) > strlen(") S ") ? atoi(name_end + strlen(") S ")) : 0;
}

/* From a pid to a GSList of its children's. */
static GHashTable *read_families(void)
{
    GHashTable *families = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_slist_free);
    g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
    for (const char *name; proc && (name = g_dir_read_name(proc));) {
        void *parent = GINT_TO_POINTER(g_ascii_isdigit(*name) ? parent_of(name) : 0);
        if (!parent)
            continue;
        GSList *children = g_hash_table_lookup(families, parent);
        g_hash_table_steal(families, parent);
        g_hash_table_insert(families, parent,
                            g_slist_prepend(children, GINT_TO_POINTER(atoi(name))));
    }
    return families;
}

/* Pids, parents first. */
static GPtrArray *list_descendants(GHashTable *inherited)
{
    g_autoptr(GHashTable) families = read_families();
    GPtrArray *pids = g_ptr_array_new();
    g_ptr_array_add(pids, GINT_TO_POINTER(getpid()));
    for (guint i = 0; i < pids->len; i++) {
        for (GSList *child = g_hash_table_lookup(families, pids->pdata[i]); child;
             child = child->next)
            if (!g_hash_table_contains(inherited, child->data))
                g_ptr_array_add(pids, child->data);
        g_hash_table_remove(families, pids->pdata[i]);
    }
    g_ptr_array_remove_index(pids, 0);
    return pids;
}

GHashTable *descendants_adopt(void)
{
    GHashTable *inherited = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pids = list_descendants(inherited);
    for (guint i = 0; i < pids->len; i++)
        g_hash_table_add(inherited, pids->pdata[i]);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return inherited;
}

static bool signal_all(const GPtrArray *pids, int number)
{
    bool any = false;
    for (guint i = 0; i < pids->len; i++)
        any |= kill(GPOINTER_TO_INT(pids->pdata[i]), number) == 0;
    return any;
}

void descendants_kill(GHashTable *inherited)
{
    for (int round = 0; round < MAX_ROUNDS; round++) {
        g_autoptr(GPtrArray) pids = list_descendants(inherited);
        /* All stop first, so that none sees another die and undoes the hang that was recorded. */
        signal_all(pids, SIGSTOP);
        if (!signal_all(pids, SIGKILL))
            return;
        g_usleep(ROUND_US);
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
    }
}
