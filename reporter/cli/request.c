#include "cli/request.h"

#include <errno.h>
#include <string.h>

#include "analysis/analysis.h"
#include "cli/progress.h"
#include "output/terminal.h"

int request_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    terminal_say("lockprof-report", format, arguments);
    va_end(arguments);
    return STATUS_TROUBLE;
}

bool request_parse(struct request *request, const struct usage *usage,
                   const struct option_spec *own, int argc, char **argv)
{
    *request = (struct request){0};
    struct load_options *load = &request->load;
    struct filters *filters = &load->filters;
    bool all = false;
    uint64_t to_ns = UINT64_MAX;
    const struct option_spec shared[] = {
        {"all", 0, OPTION_FLAG, &all, NULL, "merge all the runs in a folder"},
        {"lock", 0, OPTION_TEXT, &filters->lock, "REGEX", "only locks whose name matches"},
        {"thread", 0, OPTION_TEXT, &filters->thread, "REGEX", "only threads whose name matches"},
        {"pid", 0, OPTION_COUNT, &filters->pid, "PID", "only this process"},
        {"from", 0, OPTION_DURATION, &filters->from_ns, "TIME",
         "leave out what came before this time in the run"},
        {"to", 0, OPTION_DURATION, &to_ns, "TIME", "leave out what came after it"},
        {"min-pin", 0, OPTION_DURATION, &filters->min_pin_ns, "TIME",
         "the shortest block that is a pin (default: as recorded)"},
        {"debug-dir", 0, OPTION_FOLDER, &load->debug_dir, "DIR",
         "also look here for binaries and debug files"},
        {"sysroot", 0, OPTION_FOLDER, &load->sysroot, "DIR",
         "a copy of the recording machine's file system"},
        {0},
    };
    request->paths =
        (const char *const *)options_parse(usage, own, shared, argc, argv, &request->status);
    load->choice = all ? RUNS_ALL : RUNS_NEWEST;
    filters->to_ns = to_ns == UINT64_MAX ? 0 : to_ns;
    if (request->paths && to_ns <= filters->from_ns) {
        request->status = request_fail("--to must be later than --from");
        return false;
    }
    return request->paths != NULL;
}

static void print_warnings(const struct profile *profile)
{
    struct terminal terminal = terminal_for(stderr);
    EACH_POINTER (const char, warning, profile->warnings) {
        terminal_put(&terminal, STYLE_YELLOW, "lockprof-report: %s", warning);
        terminal_newline(&terminal);
    }
}

struct profile *request_load(const struct request *request, const char *const *paths)
{
    const char *folder = g_getenv("LOCKPROF_DIR");
    const char *const default_paths[] = {folder && *folder ? folder : "lockprof.out", NULL};
    struct progress progress = progress_start();
    struct load_options options = request->load;
    options.progress = progress_show;
    options.progress_context = &progress;

    g_autoptr(GError) error = NULL;
    struct profile *profile = load_runs(paths[0] ? paths : default_paths, &options, &error);
    if (profile) {
        if (request->list_delays)
            profile->delay_events = g_array_new(false, false, sizeof(struct delay_event));
        progress_show(&progress, "Working out blame", 0, 0);
        analysis_run(profile);
    }
    progress_clear(&progress);
    if (profile)
        print_warnings(profile);
    else
        request_fail("%s", error->message);
    return profile;
}

FILE *request_open_output(const char *path)
{
    FILE *file = strcmp(path, "-") ? fopen(path, "we") : stdout;
    if (!file)
        request_fail("cannot write %s: %s", path, g_strerror(errno));
    return file;
}

int request_close_output(FILE *file, const char *path)
{
    bool standard = file == stdout;
    bool failed = ferror(file);
    failed |= (standard ? fflush(file) : fclose(file)) != 0;
    if (!failed)
        return STATUS_DONE;
    return request_fail("cannot write %s: %s", standard ? "to standard output" : path,
                        g_strerror(errno));
}
