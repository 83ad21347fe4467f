/* lockprof-report with no command: the summary, or all of the report as JSON. */
#include "cli/commands.h"
#include "cli/request.h"
#include "output/json.h"
#include "output/text.h"

int command_summary(int argc, char **argv, const char *command_list)
{
    g_autofree char *description = g_strdup_printf(
        "Says which lock hurts, who held it and why. PATH is a run, or a folder of runs, of which\n"
        "the newest is taken (default: $LOCKPROF_DIR, else ./lockprof.out). Several PATHs merge.\n"
        "\n"
        "Commands, each with its own --help:\n%s",
        command_list);
    const struct usage usage = {
        .program = "lockprof-report",
        .arguments = "[COMMAND] [PATH...] [OPTION...]",
        .description = description,
        .examples = "  LD_PRELOAD=liblockprof.so ./app; lockprof-report\n"
                    "  lockprof-report --from 10s --lock 'cache|ledger'\n"
                    "  lockprof-report --json > baseline.json\n",
    };
    bool json = false;
    uint64_t top = UINT64_MAX;
    const struct option_spec options[] = {
        {"json", 0, OPTION_FLAG, &json, NULL, "write the whole report as JSON"},
        {"top", 0, OPTION_COUNT, &top, "N", "rows in each list (default: 5; in JSON, all)"},
        {0},
    };
    struct request request;
    if (!request_parse(&request, &usage, options, argc, argv))
        return request.status;
    g_autoptr(Profile) profile = request_load(&request, request.paths);
    if (!profile)
        return STATUS_TROUBLE;

    if (json) {
        report_json_write(stdout, profile, top);
    } else {
        struct terminal terminal = terminal_for(stdout);
        text_print_summary(&terminal, profile, top == UINT64_MAX ? TEXT_DEFAULT_TOP : top);
    }
    return STATUS_DONE;
}
