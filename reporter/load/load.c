#include "load/load.h"

#include <inttypes.h>

#include "load/known_module.h"
#include "load/process_ends.h"
#include "load/process_reader.h"
#include "load/run_finder.h"
#include "load/selection.h"
#include "load/unfinished.h"
#include "profile/words.h"

/* Keeps the end of merged runs, plus any one time, from wrapping. */
#define TIME_LINE_LIMIT (UINT64_C(1) << 62)

static struct run *add_run(struct profile *profile, const struct recording *recording)
{
    g_autofree char *folder = g_path_get_dirname(recording->path);
    struct run *run = profile_alloc(profile, sizeof *run);
    const struct run *previous =
        profile->runs->len ? profile->runs->pdata[profile->runs->len - 1] : NULL;
    run->path = profile_intern(profile, folder);
    run->start_ns = run->end_ns = previous ? previous->end_ns : 0;
    run->start_realtime_ns = recording->header.clock.start_realtime_ns;
    run->lost_processes = recording->header.lost_processes;
    g_ptr_array_add(profile->runs, run);
    return run;
}

static int compare_starts(const void *first, const void *second)
{
    uint64_t a = (*(struct process_copy *const *)first)->process.started_ns;
    uint64_t b = (*(struct process_copy *const *)second)->process.started_ns;
    return (a > b) - (a < b);
}

static void read_processes(struct run_loader *run)
{
    struct profile *profile = run->profile;
    GPtrArray *copies = run->recording->processes;
    guint first_process = profile->processes->len, first_thread = profile->threads->len;
    struct event_counts before = {profile->wait_events->len, profile->hold_events->len,
                                  profile->block_events->len};
    g_ptr_array_sort(copies, compare_starts);
    EACH_POINTER (const struct process_copy, copy, copies) {
        run->slots_total += copy->slots->len;
    }
    EACH_POINTER (const struct process_copy, copy, copies) {
        process_reader_read(run, copy);
    }
    process_ends_settle(run, (struct process **)profile->processes->pdata + first_process);
    unfinished_add_events(run, first_thread, before.blocks);
    selection_cut_run(run, before);
}

static bool read_run(struct loader *loader, const char *path, GError **error)
{
    struct profile *profile = loader->profile;
    g_autoptr(Recording) recording = recording_open(path, error);
    if (!recording)
        return false;
    g_autoptr(GHashTable) shared_instances = loader_new_table(NULL);
    g_autoptr(GHashTable) shared_rows = loader_new_table(NULL);
    g_autoptr(GHashTable) locked_files = loader_new_table(NULL);
    g_autoptr(GArray) child_ends = g_array_new(false, false, sizeof(struct child_end));
    struct run *run = add_run(profile, recording);
    const struct filters *filters = &profile->filters;
    struct run_loader state = {
        .loader = loader,
        .profile = profile,
        .recording = recording,
        .run = run,
        .from_ns = run->start_ns + MIN(filters->from_ns, TIME_LINE_LIMIT),
        .to_ns = filters->to_ns ? run->start_ns + MIN(filters->to_ns, TIME_LINE_LIMIT) : UINT64_MAX,
        .shared_instances = shared_instances,
        .shared_rows = shared_rows,
        .locked_files = locked_files,
        .child_ends = child_ends,
    };
    read_processes(&state);
    if (recording->over_limit || run->end_ns > TIME_LINE_LIMIT) {
        g_set_error(error, RECORDING_ERROR, 0,
                    "%s: it unpacks to far more than any real log of its size, so it is damaged or "
                    "forged; record the run again",
                    path);
        return false;
    }
    uint64_t start_ns = run->start_ns, duration_ns = run->end_ns - run->start_ns;
    if (loader_cut(&state, &start_ns, &duration_ns))
        profile->duration_ns += duration_ns;
    run->damaged = recording->damage != NULL;
    if (run->damaged)
        profile_warn(profile, "%s is damaged: %s. The report has only what could be read.", path,
                     recording->damage);
    return true;
}

static void sum_holds(struct profile *profile)
{
    EACH_POINTER (struct lock, lock, profile->locks) {
        /* A site can be empty: its holds were outside --from and --to, or too rare to keep a share
         * of the samples. */
        guint kept = 0;
        EACH_POINTER (struct hold_site, site, lock->hold_sites) {
            timing_merge(&lock->hold, &site->hold);
            if (site->hold.count)
                lock->hold_sites->pdata[kept++] = site;
        }
        g_ptr_array_set_size(lock->hold_sites, (int)kept);
        lock->instances = MAX(lock->instances, 1);
        /* The JVM shows a lock only while somebody waits for it, or blocks under it. */
        if (lock->kind >= LOCK_MONITOR) {
            lock->instances = lock->acquisitions = FIGURE_UNKNOWN;
            lock->hold_unknown = true;
        }
    }
}

static bool sum_processes(struct profile *profile, GError **error)
{
    bool any = false;
    EACH_POINTER (const struct process, process, profile->processes) {
        if (!process->selected)
            continue;
        any = true;
        profile->dropped_events += process->dropped_events;
        profile->min_pin_ns = MAX(profile->min_pin_ns, process->min_block_ns);
    }
    if (!any)
        g_set_error(error, RECORDING_ERROR, 0,
                    "--pid %" PRIu64 ": no such process was recorded; --json lists them",
                    profile->filters.pid);
    return any;
}

static bool apply_min_pin(struct profile *profile, GError **error)
{
    uint64_t asked_ns = profile->filters.min_pin_ns;
    if (asked_ns && asked_ns < profile->min_pin_ns) {
        g_set_error(error, RECORDING_ERROR, 0,
                    "--min-pin is below the %s that was recorded; record again with a lower "
                    "LOCKPROF_MIN_BLOCK",
                    DURATION(profile->min_pin_ns));
        return false;
    }
    profile->min_pin_ns = MAX(profile->min_pin_ns, asked_ns);
    return true;
}

static bool check_window(const struct profile *profile, GError **error)
{
    const struct filters *filters = &profile->filters;
    if (!filters->from_ns || profile->duration_ns > 0)
        return true;
    uint64_t longest_ns = 0;
    EACH_POINTER (const struct run, run, profile->runs) {
        longest_ns = MAX(longest_ns, run->end_ns - run->start_ns);
    }
    g_set_error(error, RECORDING_ERROR, 0, "--from %s is past the end of the run, which lasted %s",
                DURATION(filters->from_ns), DURATION(longest_ns));
    return false;
}

static void warn_of_empty_filters(struct profile *profile)
{
    bool any_lock = false, any_thread = false;
    EACH_POINTER (const struct lock, lock, profile->locks) {
        any_lock |= lock->selected;
    }
    EACH_POINTER (const struct thread, thread, profile->threads) {
        any_thread |= thread->selected;
    }
    if (profile->filters.lock && !any_lock)
        profile_warn(profile, "--lock %s matches no lock.", profile->filters.lock);
    if (profile->filters.thread && !any_thread)
        profile_warn(profile, "--thread %s matches no thread.", profile->filters.thread);
}

static bool compile_filter(const char *option, const char *pattern, GRegex **regex, GError **error)
{
    if (!pattern)
        return true;
    g_autofree char *valid = g_utf8_make_valid(pattern, -1);
    *regex = g_regex_new(valid, 0, 0, error);
    if (!*regex)
        g_prefix_error(error, "%s: ", option);
    return *regex != NULL;
}

static bool read_runs(struct loader *loader, const char *const *paths, GError **error)
{
    const struct filters *filters = &loader->options->filters;
    if (filters->to_ns && filters->to_ns <= filters->from_ns) {
        g_set_error(error, RECORDING_ERROR, 0, "--to must be later than --from");
        return false;
    }
    if (!compile_filter("--lock", filters->lock, &loader->lock_filter, error) ||
        !compile_filter("--thread", filters->thread, &loader->thread_filter, error))
        return false;
    g_autoptr(GPtrArray) logs =
        run_finder_logs(loader->profile, paths, loader->options->choice, error);
    for (guint i = 0; logs && i < logs->len; i++)
        if (!read_run(loader, logs->pdata[i], error))
            return false;
    return logs != NULL;
}

struct profile *load_runs(const char *const *paths, const struct load_options *options,
                          GError **error)
{
    g_autoptr(Profile) profile = profile_new();
    profile->filters = options->filters;
    profile->filters.lock = profile_intern(profile, options->filters.lock);
    profile->filters.thread = profile_intern(profile, options->filters.thread);

    g_autoptr(Symbols) symbols =
        symbols_new((const char *const[]){options->debug_dir, NULL}, options->sysroot);
    g_autoptr(GHashTable) modules = loader_new_table((GDestroyNotify)known_module_free);
    struct loader loader = {profile, options, symbols, .modules = modules};
    bool read = read_runs(&loader, paths, error);
    g_clear_pointer(&loader.lock_filter, g_regex_unref);
    g_clear_pointer(&loader.thread_filter, g_regex_unref);
    if (!read || !sum_processes(profile, error) || !apply_min_pin(profile, error) ||
        !check_window(profile, error))
        return NULL;
    sum_holds(profile);
    selection_finish(profile);
    warn_of_empty_filters(profile);
    return g_steal_pointer(&profile);
}
