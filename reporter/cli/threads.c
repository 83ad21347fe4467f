/* lockprof-report threads: what each thread holds and waits for. */
#include "output/threads.h"
#include "cli/commands.h"
#include "cli/request.h"

int command_threads(int argc, char **argv)
{
    static const struct usage usage = {
        .program = "lockprof-report threads",
        .arguments = "[PATH...] [OPTION...]",
        .description =
            "Shows what each thread holds, what it is blocked in and whom it waits for, and names\n"
            "the cause of a hang. The program can be running, hung or killed; it is not "
            "disturbed.\n",
        .examples = "  lockprof-report threads\n"
                    "  lockprof-report threads --lock ledger\n"
                    "  lockprof-report threads ci-artifacts/lockprof.out --json\n",
    };
    bool json = false, show_idle = false;
    const struct option_spec options[] = {
        {"json", 0, OPTION_FLAG, &json, NULL, "write every thread as JSON"},
        {"idle", 0, OPTION_FLAG, &show_idle, NULL, "show idle threads in full, not folded"},
        {0},
    };
    struct request request;
    if (!request_parse(&request, &usage, options, argc, argv))
        return request.status;
    g_autoptr(Profile) profile = request_load(&request, request.paths);
    if (!profile)
        return STATUS_TROUBLE;

    if (json) {
        threads_write_json(stdout, profile);
    } else {
        struct terminal terminal = terminal_for(stdout);
        threads_print_text(&terminal, profile, show_idle);
    }
    return STATUS_DONE;
}
