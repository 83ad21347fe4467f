#include "cli/commands.h"
#include "cli/comparand.h"
#include "output/comparison_json.h"
#include "output/comparison_text.h"
#include "output/html.h"

static const struct usage usage = {
    .program = "lockprof-report diff",
    .arguments = "OLD NEW [OPTION...]",
    .description = "Shows each pin and lock before and after a change, allowing for runs of\n"
                   "different length. OLD and NEW are runs, or reports that --json wrote.\n",
    .examples = "  lockprof-report diff before after\n"
                "  lockprof-report diff lockprof-baseline.json lockprof.out --html diff.html\n",
};

struct diff_options {
    bool json;
    bool absolute;
    const char *html;
    uint64_t top;
};

/* The first of the wanted filters that a saved report lacks, or NULL. */
static const char *find_missing_filter(const struct filters *wanted, const struct profile *profile)
{
    const struct filters *has = &profile->filters;
    if (profile->runs->len)
        return NULL;
    if (wanted->thread && g_strcmp0(wanted->thread, has->thread) != 0)
        return "--thread";
    if (wanted->pid && wanted->pid != has->pid)
        return "--pid";
    if (wanted->from_ns && wanted->from_ns != has->from_ns)
        return "--from";
    if (wanted->to_ns && wanted->to_ns != has->to_ns)
        return "--to";
    return wanted->min_pin_ns && wanted->min_pin_ns != profile->min_pin_ns ? "--min-pin" : NULL;
}

static struct profile *load_side(const struct request *request, enum side side)
{
    const char *path = request->paths[side];
    g_autoptr(Profile) profile = comparand_load(request, path);
    const char *missing = profile ? find_missing_filter(&request->load.filters, profile) : NULL;
    if (profile && request->load.filters.lock)
        g_ptr_array_set_size(profile->blocks, 0);
    if (!missing)
        return g_steal_pointer(&profile);
    request_fail("%s is a saved report, which %s cannot cut; save it again with the same %s", path,
                 missing, missing);
    return NULL;
}

static int write_page(const char *path, const struct comparison *comparison)
{
    FILE *file = request_open_output(path);
    if (!file)
        return STATUS_TROUBLE;
    html_write_comparison(file, comparison->profiles[SIDE_OLD], comparison->profiles[SIDE_NEW],
                          comparison->old_scale);
    return request_close_output(file, path);
}

static int diff(const struct request *request, const struct diff_options *options)
{
    g_autoptr(Profile) old = load_side(request, SIDE_OLD);
    g_autoptr(Profile) new = old ? load_side(request, SIDE_NEW) : NULL;
    if (!new)
        return STATUS_TROUBLE;

    struct comparison comparison = {
        .paths = {request->paths[SIDE_OLD], request->paths[SIDE_NEW]},
        .profiles = {old, new},
        .absolute = options->absolute,
    };
    comparison_run(&comparison);
    struct terminal terminal = terminal_for(g_strcmp0(options->html, "-") ? stdout : stderr);
    if (options->json)
        comparison_json_write(stdout, &comparison);
    else
        comparison_text_print(&terminal, &comparison, options->top);
    int status = options->html ? write_page(options->html, &comparison) : STATUS_DONE;
    comparison_clear(&comparison);
    return status;
}

int command_diff(int argc, char **argv)
{
    struct diff_options options = {.top = 10};
    const struct option_spec specs[] = {
        {"json", 0, OPTION_FLAG, &options.json, NULL, "write JSON instead of text"},
        {"html", 0, OPTION_TEXT, &options.html, "FILE", "also write a red and blue flame graph"},
        {"absolute", 0, OPTION_FLAG, &options.absolute, NULL,
         "compare totals, for two runs that did the same work"},
        {"top", 0, OPTION_COUNT, &options.top, "N",
         "print N rows of each kind of change (default 10)"},
        {0},
    };
    struct request request;
    if (!request_parse(&request, &usage, specs, argc, argv))
        return request.status;
    if (g_strv_length((char **)request.paths) != SIDE_COUNT)
        return request_fail("diff takes two runs or saved reports: OLD NEW");
    if (options.json && g_strcmp0(options.html, "-") == 0)
        return request_fail("--json takes standard output; give --html a file");
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (comparand_is_same_file(options.html, request.paths[side]))
            return request_fail("--html would overwrite %s; give it another file", options.html);
    }
    return diff(&request, &options);
}
