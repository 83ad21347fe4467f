/* lockprof-report: picks the command. */
#include <string.h>

#include "cli/commands.h"
#include "cli/request.h"

/* LOG_TOOL_SYMBOL: the shim does not record a program that exports it. */
const char lockprof_is_tool = 1;

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *purpose;
} commands[] = {
    /* In the order of --help. */
    {"html", command_html, "write one page with the findings, a flame graph and a timeline"},
    {"threads", command_threads, "show what each thread holds and waits for: live, hung or killed"},
    {"check", command_check, "fail a CI job on pins and errors"},
    {"diff", command_diff, "compare two runs: did the fix work?"},
    {"export", command_export, "write folded stacks, a pprof profile or a trace for other tools"},
    {0},
};

static char *list_commands(void)
{
    GString *list = g_string_new(NULL);
    for (const struct command *command = commands; command->name; command++)
        g_string_append_printf(list, "  %-10s%s\n", command->name, command->purpose);
    return g_string_free(list, FALSE);
}

/* A word that names no file, but is close to a command. */
static const struct command *mistyped_command(const char *word)
{
    if (word[0] == '-' || g_file_test(word, G_FILE_TEST_EXISTS))
        return NULL;
    for (const struct command *command = commands; command->name; command++)
        if (options_distance(word, command->name) != SIZE_MAX)
            return command;
    return NULL;
}

/* A command after an option, where it would be taken for a path. */
static const struct command *misplaced_command(int argc, char **argv)
{
    if (argc < 3 || argv[1][0] != '-')
        return NULL;
    for (int i = 2; i < argc; i++)
        for (const struct command *command = commands; command->name; command++)
            if (!strcmp(argv[i], command->name) && !g_file_test(argv[i], G_FILE_TEST_EXISTS) &&
                strcmp(argv[i - 1], "--lock") != 0 && strcmp(argv[i - 1], "--thread") != 0)
                return command;
    return NULL;
}

static int run_command(int argc, char **argv)
{
    if (argc > 1) {
        for (const struct command *command = commands; command->name; command++)
            if (!strcmp(argv[1], command->name))
                return command->run(argc - 1, argv + 1);
        const struct command *meant = mistyped_command(argv[1]);
        if (meant)
            return request_fail("'%s' is no command and no file; did you mean '%s'?", argv[1],
                                meant->name);
    }
    const struct command *misplaced = misplaced_command(argc, argv);
    if (misplaced)
        return request_fail("put the command first: lockprof-report %s ...", misplaced->name);
    g_autofree char *list = list_commands();
    return command_summary(argc, argv, list);
}

int main(int argc, char **argv)
{
    int status = run_command(argc, argv);
    if (status != STATUS_TROUBLE && request_close_output(stdout, "-") != STATUS_DONE)
        return STATUS_TROUBLE;
    return status;
}
