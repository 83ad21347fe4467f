#include "load/run_finder.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "log/recording.h"

struct candidate {
    char *folder;
    char *log; /* NULL if the run left none */
    uint64_t realtime_ns;
};

struct search {
    struct profile *profile;
    enum run_choice choice;
    GPtrArray *logs;
    GHashTable *seen; /* "device inode" */
};

static void candidate_clear(struct candidate *candidate)
{
    g_free(candidate->folder);
    g_free(candidate->log);
}

static int compare_candidates(const void *first, const void *second)
{
    const struct candidate *a = first, *b = second;
    if (a->realtime_ns != b->realtime_ns)
        return a->realtime_ns < b->realtime_ns ? -1 : 1;
    return strcmp(a->folder, b->folder);
}

/* A run that is named twice must not count twice. */
static void add_log(struct search *search, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 ||
        g_hash_table_add(search->seen, g_strdup_printf("%ju %ju", (uintmax_t)status.st_dev,
                                                       (uintmax_t)status.st_ino)))
        g_ptr_array_add(search->logs, g_strdup(path));
}

/* A folder that may not be searched counts as having one: opening it gives the real reason. */
static char *log_in(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LOG_FILE_NAME, NULL);
    struct stat status;
    return lstat(path, &status) == 0 || errno == EACCES ? g_steal_pointer(&path) : NULL;
}

static void consider(GArray *candidates, const char *parent, const char *name)
{
    g_autofree char *folder = g_build_filename(parent, name, NULL);
    struct stat status;
    if (*name == '.' || stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
        return;
    struct candidate candidate = {.log = log_in(folder)};
    bool readable = candidate.log && recording_peek_start(candidate.log, &candidate.realtime_ns);
    bool is_run = g_str_has_prefix(name, LOG_RUN_PREFIX) ||
                  (candidate.log && g_file_test(candidate.log, G_FILE_TEST_EXISTS));
    /* A broken run keeps its place, so that an older one is not taken for the newest. */
    if (!readable)
        candidate.realtime_ns = log_timespec_ns(status.st_mtim);
    candidate.folder = g_steal_pointer(&folder);
    if (is_run)
        g_array_append_val(candidates, candidate);
    else
        candidate_clear(&candidate);
}

/* Oldest first. */
static GArray *list_runs(const char *folder, GError **error)
{
    DIR *entries = opendir(folder);
    if (!entries) {
        g_set_error(error, RECORDING_ERROR, 0, "%s: %s", folder, g_strerror(errno));
        return NULL;
    }
    GArray *candidates = g_array_new(false, false, sizeof(struct candidate));
    g_array_set_clear_func(candidates, (GDestroyNotify)candidate_clear);
    for (const struct dirent *entry; (entry = readdir(entries));)
        consider(candidates, folder, entry->d_name);
    closedir(entries);
    g_array_sort(candidates, compare_candidates);
    return candidates;
}

static bool add_newest(struct search *search, const char *folder, const GArray *runs,
                       GError **error)
{
    const struct candidate *newest = &g_array_index(runs, struct candidate, runs->len - 1);
    if (!newest->log) {
        g_set_error(error, RECORDING_ERROR, 0,
                    "%s: this run has no %s, so nothing was recorded; a static or setuid program "
                    "cannot be profiled",
                    newest->folder, LOG_FILE_NAME);
        return false;
    }
    if (runs->len > 1)
        profile_warn(search->profile,
                     "%s holds %u runs; this is the newest, %s. Add --all to merge them.", folder,
                     runs->len, strrchr(newest->folder, '/') + 1);
    add_log(search, newest->log);
    return true;
}

static void add_all(struct search *search, const GArray *runs)
{
    EACH_VALUE (struct candidate, run, runs) {
        if (run->log)
            add_log(search, run->log);
        else
            profile_warn(search->profile, "%s has no %s, and is left out.", run->folder,
                         LOG_FILE_NAME);
    }
}

static bool has_any_log(const GArray *runs)
{
    EACH_VALUE (struct candidate, run, runs) {
        if (run->log)
            return true;
    }
    return false;
}

static bool add_folder_of_runs(struct search *search, const char *folder, GError **error)
{
    g_autoptr(GArray) runs = list_runs(folder, error);
    if (!runs)
        return false;
    if (runs->len == 0) {
        g_set_error(error, RECORDING_ERROR, 0,
                    "%s: no run in this folder; record one with `lockprof ./app`", folder);
        return false;
    }
    if (runs->len > 1 && search->choice == RUNS_ONLY_ONE) {
        g_set_error(error, RECORDING_ERROR, 0, "%s holds %u runs; name one run, or add --all",
                    folder, runs->len);
        return false;
    }
    if (search->choice != RUNS_ALL || !has_any_log(runs))
        return add_newest(search, folder, runs, error);
    add_all(search, runs);
    return true;
}

static bool add_path(struct search *search, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        g_set_error(error, RECORDING_ERROR, 0, "%s: %s%s", path, g_strerror(errno),
                    errno == ENOENT ? "; record a run with `lockprof ./app`, or name one" : "");
        return false;
    }
    g_autofree char *log = S_ISDIR(status.st_mode) ? log_in(path) : g_strdup(path);
    if (!log)
        return add_folder_of_runs(search, path, error);
    add_log(search, log);
    return true;
}

GPtrArray *run_finder_logs(struct profile *profile, const char *const *paths,
                           enum run_choice choice, GError **error)
{
    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct search search = {profile, choice, logs, seen};
    for (; *paths; paths++)
        if (!add_path(&search, *paths, error))
            return NULL;
    return g_steal_pointer(&logs);
}
