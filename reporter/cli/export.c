/* lockprof-report export: files for other tools. */
#include <unistd.h>

#include "cli/commands.h"
#include "cli/request.h"
#include "output/exports.h"
#include "output/terminal.h"

static const struct format {
    const char *name;
    void (*write)(FILE *file, const struct profile *profile, struct export_options options);
    enum view default_view;
    bool binary;
} FORMATS[] = {
    {"folded", folded_write, VIEW_WAITS, false},
    {"pprof", pprof_write, VIEW_WAITS, true},
    {"trace", trace_write, VIEW_COUNT, false},
};

static const struct usage USAGE = {
    .program = "lockprof-report export",
    .arguments = "[PATH...] --format FORMAT -o FILE [OPTION...]",
    .description = "Writes a run for another tool:\n"
                   "  folded    stacks and nanoseconds, for flamegraph.pl and speedscope\n"
                   "  pprof     for go tool pprof, Pyroscope and Parca\n"
                   "  trace     a timeline in Chrome's JSON format, for Perfetto\n",
    .examples = "  lockprof-report export --format folded --view blame -o - | flamegraph.pl\n"
                "  lockprof-report export --format pprof -o waits.pb.gz\n"
                "  lockprof-report export --format trace --from 2s --to 3s -o trace.json\n",
};

static const struct format *find_format(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if (!strcmp(name, FORMATS[i].name))
            return &FORMATS[i];
    return NULL;
}

static enum view find_view(const char *name)
{
    enum view view = 0;
    while (view < VIEW_COUNT && strcmp(name, view_name(view)) != 0)
        view++;
    return view;
}

/* Other tools meet an empty file with an error that does not say why. */
static void explain_if_empty(const struct profile *profile, struct export_options options)
{
    if (options.view == VIEW_COUNT)
        return;
    g_autoptr(Samples) samples = samples_of_rows(profile, options.view);
    bool has_idle = false;
    EACH_POINTER (const struct sample, sample, samples->list) {
        if (sample->ns && (options.idle || !sample->idle))
            return;
        has_idle |= sample->idle;
    }
    struct terminal terminal = terminal_for(stderr);
    terminal_put(&terminal, STYLE_YELLOW, "lockprof-report: the %s view is empty; try %s",
                 view_name(options.view), has_idle ? "--idle" : "another --view");
    terminal_newline(&terminal);
}

static int export(struct request *request, const struct format *format,
                  struct export_options options, const char *output)
{
    if (format->binary && !strcmp(output, "-") && isatty(STDOUT_FILENO))
        return request_fail("%s is binary: write it to a file or a pipe", format->name);
    request->list_delays = options.view == VIEW_BLAME;
    g_autoptr(Profile) profile = request_load(request, request->paths);
    FILE *file = profile ? request_open_output(output) : NULL;
    if (!file)
        return STATUS_TROUBLE;
    explain_if_empty(profile, options);
    format->write(file, profile, options);
    return request_close_output(file, output);
}

int command_export(int argc, char **argv)
{
    const char *format_name = NULL, *view = NULL, *output = NULL;
    struct export_options chosen = {0};
    const struct option_spec options[] = {
        {"format", 0, OPTION_TEXT, &format_name, "FORMAT", "folded, pprof or trace"},
        {"view", 0, OPTION_TEXT, &view, "VIEW",
         "pins, waits, blame, holds or blocks (default: waits; trace: all)"},
        {"idle", 0, OPTION_FLAG, &chosen.idle, NULL, "keep the blocks of threads waiting for work"},
        {"output", 'o', OPTION_TEXT, &output, "FILE", "where to write; - is standard output"},
        {0},
    };
    struct request request;
    if (!request_parse(&request, &USAGE, options, argc, argv))
        return request.status;
    if (!format_name)
        return request_fail("export needs --format folded, pprof or trace");
    const struct format *format = find_format(format_name);
    if (!format)
        return request_fail("--format takes folded, pprof or trace, not '%s'", format_name);
    chosen.view = view ? find_view(view) : format->default_view;
    if (view && chosen.view == VIEW_COUNT)
        return request_fail("--view takes pins, waits, blame, holds or blocks, not '%s'", view);
    if (!output)
        return request_fail("export needs a file to write: -o FILE, or -o - for standard output");
    return export(&request, format, chosen, output);
}
