/* lockprof-report html: the report as one page. */
#include "output/html.h"
#include "cli/commands.h"
#include "cli/request.h"

int command_html(int argc, char **argv)
{
    static const struct usage usage = {
        .program = "lockprof-report html",
        .arguments = "[PATH...] -o FILE [OPTION...]",
        .description =
            "Writes one page that works offline: findings, flame graph, timeline and tables.\n"
            "It quotes a few lines of source for each finding, from files under --source-dir.\n",
        .examples = "  lockprof-report html -o report.html\n"
                    "  lockprof-report html lockprof.out --from 10s --no-source -o report.html\n",
    };
    const char *output = NULL, *source_dir = NULL;
    bool no_source = false;
    const struct option_spec options[] = {
        {"output", 'o', OPTION_TEXT, &output, "FILE", "where to write; - is standard output"},
        {"source-dir", 0, OPTION_TEXT, &source_dir, "DIR",
         "quote only files under this folder (default: the current one)"},
        {"no-source", 0, OPTION_FLAG, &no_source, NULL, "quote no source"},
        {0},
    };
    struct request request;
    if (!request_parse(&request, &usage, options, argc, argv))
        return request.status;
    if (!output)
        return request_fail("html needs a file to write, as in -o report.html");
    if (source_dir && !g_file_test(source_dir, G_FILE_TEST_IS_DIR))
        return request_fail("--source-dir: %s is not a folder", source_dir);

    request.list_delays = true;
    g_autoptr(Profile) profile = request_load(&request, request.paths);
    FILE *file = profile ? request_open_output(output) : NULL;
    if (!file)
        return STATUS_TROUBLE;
    const char *folder = source_dir ? source_dir : ".";
    html_write_report(file, profile,
                      (struct page_sources){no_source ? NULL : folder, source_dir != NULL});
    return request_close_output(file, output);
}
