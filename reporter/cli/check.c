#include "analysis/gaps.h"
#include "analysis/gate.h"
#include "cli/commands.h"
#include "cli/comparand.h"
#include "load/ignore_file.h"
#include "output/junit.h"
#include "output/markdown.h"
#include "output/verdict_text.h"

static const struct usage usage = {
    .program = "lockprof-report check",
    .arguments = "[PATH...] [OPTION...]",
    .description =
        "Gates a CI job. Fails on any pin (a blocking call under a lock) and on any finding of\n"
        "severity error; with --baseline, only on those that are new or clearly worse.\n"
        "Exits 0 if it passes, 1 if it fails, and 2 if data is missing or the call is wrong.\n",
    .examples = "  lockprof-report check --junit junit.xml\n"
                "  lockprof-report --json >lockprof-baseline.json\n"
                "  lockprof-report check --baseline lockprof-baseline.json\n"
                "  lockprof-report check --all --from 5s --max-wait-p99 10ms\n",
};

struct check_options {
    struct gate_rules rules;
    const char *baseline;
    const char *ignore_file;
    const char *junit;
    const char *markdown;
    uint64_t top;
};

static bool write_report(const char *path, void (*write)(FILE *, const struct verdict *),
                         const struct verdict *verdict)
{
    if (!path)
        return true;
    FILE *file = request_open_output(path);
    if (!file)
        return false;
    write(file, verdict);
    return request_close_output(file, path) == STATUS_DONE;
}

static bool write_reports(const struct check_options *options, const struct verdict *verdict)
{
    bool wrote_junit = write_report(options->junit, junit_write, verdict);
    return write_report(options->markdown, markdown_write, verdict) && wrote_junit;
}

/* A report left by an earlier job must not show this one as passed. */
static int give_up(const struct check_options *options, const char *title)
{
    g_autoptr(Verdict) verdict = verdict_new();
    gaps_add_one(verdict, "unreadable", title, "Nothing was checked.",
                 "The job's log has the cause, on a line that starts with lockprof-report.");
    verdict_finish(verdict);
    write_reports(options, verdict);
    return STATUS_TROUBLE;
}

static bool is_standard_output(const char *path)
{
    return g_strcmp0(path, "-") == 0;
}

static int announce(const struct check_options *options, const struct verdict *verdict)
{
    bool taken = is_standard_output(options->junit) || is_standard_output(options->markdown);
    struct terminal terminal = terminal_for(taken ? stderr : stdout);
    verdict_text_print(&terminal, verdict, options->top);
    if (!write_reports(options, verdict))
        return STATUS_TROUBLE;

    enum outcome_kind result = verdict_result(verdict);
    if (result == OUTCOME_FAILED)
        return STATUS_CHECK_FAILED;
    return result == OUTCOME_INCOMPLETE ? STATUS_TROUBLE : STATUS_DONE;
}

static int check(const struct request *request, const struct check_options *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) ignored = NULL;
    if (options->ignore_file && !(ignored = ignore_file_load(options->ignore_file, &error))) {
        request_fail("%s", error->message);
        return give_up(options, "the ignore file cannot be read");
    }

    struct request for_baseline = *request;
    for_baseline.load.filters.pid = 0; /* it names a process of the other run */
    g_autoptr(Profile) baseline = NULL;
    if (options->baseline && !(baseline = comparand_load(&for_baseline, options->baseline)))
        return give_up(options, "the baseline cannot be read");

    g_autoptr(Profile) profile = request_load(request, request->paths);
    if (!profile)
        return give_up(options, "the recording cannot be read");

    struct gate_rules rules = options->rules;
    rules.baseline = baseline;
    rules.ignored = ignored;
    g_autoptr(Verdict) verdict = gate_judge(profile, &rules);
    return announce(options, verdict);
}

/* Writing a report over an input would destroy it. */
static const char *find_clash(const struct check_options *options)
{
    const char *paths[] = {options->junit, options->markdown, options->baseline,
                           options->ignore_file};
    for (unsigned output = 0; output < 2; output++) {
        for (unsigned other = output + 1; other < G_N_ELEMENTS(paths); other++) {
            if (comparand_is_same_file(paths[output], paths[other]))
                return paths[output];
        }
    }
    return NULL;
}

int command_check(int argc, char **argv)
{
    struct check_options options = {.rules.max_wait_p99_ns = NO_LIMIT, .top = 10};
    const struct option_spec specs[] = {
        {"baseline", 0, OPTION_TEXT, &options.baseline, "FILE",
         "let pass what this run or saved --json report has"},
        {"ignore-file", 0, OPTION_TEXT, &options.ignore_file, "FILE",
         "let pass what these patterns match"},
        {"max-pins", 0, OPTION_COUNT, &options.rules.max_pins, "N",
         "allow this many calls in the pins that would fail (default 0)"},
        {"max-wait-p99", 0, OPTION_DURATION, &options.rules.max_wait_p99_ns, "TIME",
         "also fail on a lock whose waits have a higher p99"},
        {"junit", 0, OPTION_TEXT, &options.junit, "FILE", "also write JUnit XML"},
        {"markdown", 0, OPTION_TEXT, &options.markdown, "FILE", "also write Markdown"},
        {"top", 0, OPTION_COUNT, &options.top, "N", "print N items of each outcome (default 10)"},
        {0},
    };
    struct request request;
    if (!request_parse(&request, &usage, specs, argc, argv))
        return request.status;
    const char *clash = find_clash(&options);
    if (clash)
        return request_fail("%s is given twice; give each report a file of its own", clash);
    if (request.load.choice != RUNS_ALL)
        request.load.choice = RUNS_ONLY_ONE;
    return check(&request, &options);
}
