/* lockprof: records a program and reports on it, in one step. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/options.h"
#include "launcher/child.h"
#include "launcher/descendants.h"
#include "launcher/program.h"
#include "launcher/run_folder.h"
#include "launcher/say.h"
#include "profile/words.h"

/* LOG_TOOL_SYMBOL: the shim does not record a program that exports it. */
const char lockprof_is_tool = 1;

struct launch {
    const char *output;
    const char *html;
    uint64_t timeout_ns;
    char **argv;

    char *program;
    char *library;
    char *reporter;
    char *run;   /* NULL if it could not be made */
    bool warned; /* that nothing will be recorded */
    struct signals signals;
};

static const struct usage usage = {
    .program = "lockprof",
    .arguments = "[OPTION...] [--] PROGRAM [ARGUMENT...]",
    .description =
        "Runs a program, records its locks and blocking calls, and prints on standard error which\n"
        "lock hurts, who held it and why. Exits with the program's status. To stop a server and\n"
        "get its report, press Ctrl-C. lockprof-report reads the recording again.\n",
    .examples = "  lockprof ./server --port 8080\n"
                "  lockprof --html report.html ./benchmark\n"
                "  lockprof --timeout 5m make test\n",
    .stop_at_operand = true,
};

static bool parse(struct launch *launch, int argc, char **argv, int *status)
{
    const char *folder = g_getenv("LOCKPROF_DIR");
    launch->output = folder && *folder ? folder : "lockprof.out";
    const struct option_spec options[] = {
        {"output", 'o', OPTION_TEXT, &launch->output, "DIR",
         "where runs go (default: $LOCKPROF_DIR, else ./lockprof.out)"},
        {"html", 0, OPTION_TEXT, &launch->html, "FILE", "also write the report as a page"},
        {"timeout", 0, OPTION_DURATION, &launch->timeout_ns, "TIME",
         "then print the thread dump, kill the run and exit 124"},
        {0},
    };
    launch->argv = options_parse(&usage, options, NULL, argc, argv, status);
    if (!launch->argv)
        return false;
    *status = STATUS_TROUBLE;
    if (!launch->argv[0])
        say("name a program to run, as in 'lockprof ./app'. See 'lockprof --help'.");
    return launch->argv[0] != NULL;
}

/* Better now than after an hour's run. */
static bool can_write_page(const char *path)
{
    if (!path || !strcmp(path, "-"))
        return true;
    g_autofree char *folder = g_path_get_dirname(path);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        errno = EISDIR;
    else if (access(g_file_test(path, G_FILE_TEST_EXISTS) ? path : folder, W_OK) == 0)
        return true;
    say("cannot write %s: %s", path, g_strerror(errno));
    return false;
}

/* Beside the launcher, as in the build tree, or in the `lib` beside its `bin`. */
static char *find_own_file(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : "");
    static const char *const places[] = {".", "../lib"};
    for (size_t i = 0; self && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *relative = g_build_filename(places[i], name, NULL);
        g_autofree char *path = g_canonicalize_filename(relative, folder);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    say("cannot find %s in %s or ../lib; keep lockprof's files together", name,
        self ? folder : "the folder of /proc/self/exe");
    return NULL;
}

static bool find_own_files(struct launch *launch)
{
    launch->library = find_own_file("liblockprof.so");
    launch->reporter = launch->library ? find_own_file("lockprof-report") : NULL;
    if (launch->reporter && strchr(launch->library, ':')) {
        say("cannot preload %s: the loader takes no path with a colon; move it", launch->library);
        return false;
    }
    return launch->reporter != NULL;
}

/* `command` is NULL for the summary; `page` is the file to write, or NULL. */
static bool report(const struct launch *launch, const char *command, const char *page)
{
    const char *argv[7] = {"lockprof-report"}, **next = argv + 1;
    if (command)
        *next++ = command;
    if (page) {
        *next++ = "-o";
        *next++ = page;
    }
    *next++ = "--";
    *next = launch->run;
    struct child child = {launch->reporter, (char *const *)argv, environ, !page};
    pid_t pid = child_start(&launch->signals, &child);
    int status;
    return pid > 0 && child_wait(&launch->signals, pid, 0, &status) && status == 0;
}

static void report_run(const struct launch *launch)
{
    if (!launch->run || !run_folder_has_log(launch->run)) {
        if (!launch->warned)
            say("nothing was recorded: %s never loaded liblockprof.so", launch->argv[0]);
        return;
    }
    fputc('\n', stderr);
    bool readable = report(launch, NULL, NULL);
    if (readable && launch->html && report(launch, "html", launch->html))
        say("recorded in %s; the page is %s", launch->run, launch->html);
    else
        say("recorded in %s; --html FILE adds a flame graph", launch->run);
}

static void end_overdue_run(const struct launch *launch, GHashTable *inherited)
{
    say("%s still runs after %s; killing it", launch->argv[0], DURATION(launch->timeout_ns));
    if (launch->run && run_folder_has_log(launch->run)) {
        report(launch, "threads", NULL);
        run_folder_note_kill(launch->run);
    }
    descendants_kill(inherited);
}

static char **prepare_environment(struct launch *launch)
{
    launch->run = run_folder_make(launch->output);
    launch->warned = true;
    if (!launch->run)
        return g_get_environ();
    g_autofree char *here = g_get_current_dir();
    g_autofree char *absolute = g_path_is_absolute(launch->run)
                                    ? g_strdup(launch->run)
                                    : g_build_filename(here, launch->run, NULL);
    return program_environment(launch->program, launch->library, absolute, &launch->warned);
}

/* Returns a wait status. */
static int run_program(struct launch *launch)
{
    g_auto(GStrv) environment = prepare_environment(launch);
    g_autoptr(GHashTable) inherited = launch->timeout_ns ? descendants_adopt() : NULL;
    launch->signals = signals_take_over();
    pid_t pid = child_start(&launch->signals,
                            &(struct child){launch->program, launch->argv, environment, false});
    int status;
    if (pid < 0)
        return W_EXITCODE(STATUS_CANNOT_RUN, 0);
    if (!child_wait(&launch->signals, pid, launch->timeout_ns, &status)) {
        end_overdue_run(launch, inherited);
        status = W_EXITCODE(STATUS_TIMED_OUT, 0);
    } else if (WIFSIGNALED(status) && launch->run) {
        run_folder_note_kill(launch->run);
    }
    report_run(launch);
    return status;
}

int main(int argc, char **argv)
{
    static struct launch launch;
    int status;
    if (!parse(&launch, argc, argv, &status) || !can_write_page(launch.html) ||
        !find_own_files(&launch))
        return status;
    launch.program = program_find(launch.argv[0], &status);
    if (!launch.program)
        return status;
    child_exit_alike(run_program(&launch));
}
