/* Makes the JDK's launchers load this library as an agent, which only works before the JVM starts.
 * JAVA_TOOL_OPTIONS would do that too, but prints a line. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/settings.h"
#include "jvm/agent.h"

/* With this agent, the JVM refuses to write a class archive or to use an AOT cache. The last two
 * can hide such options. */
static bool forbids_agents(const char *options)
{
    static const char *const parts[] = {"-Xshare:dump",
                                        "-XX:ArchiveClassesAtExit",
                                        "-XX:+AutoCreateSharedArchive",
                                        "-XX:+RecordDynamicDumpInfo",
                                        "-XX:AOTMode=record",
                                        "-XX:AOTMode=create",
                                        "-XX:AOTCache",
                                        "-XX:AOTConfiguration",
                                        "-XX:Flags=",
                                        "-XX:VMOptionsFile"};
    for (size_t i = 0; options && i < COUNT_OF(parts); i++) {
        if (strstr(options, parts[i]))
            return true;
    }
    return false;
}

static bool may_attach(int count, char **arguments)
{
    struct thread *thread = thread_enter();
    if (!thread)
        return false;
    thread_leave(thread);
    for (int i = 1; i < count; i++) {
        if (forbids_agents(arguments[i]))
            return false;
    }
    return count > 0 && settings.jvm && !forbids_agents(getenv("JAVA_TOOL_OPTIONS")) &&
           !forbids_agents(getenv("_JAVA_OPTIONS"));
}

/* A tool such as javac passes on to its JVM the options that begin with -J. */
static char *agent_option(bool is_tool)
{
    Dl_info self;
    char *option;
    /* To the JVM, "=" ends the path. */
    if (!dladdr((void *)agent_option, &self) || strchr(self.dli_fname, '=') ||
        asprintf(&option, "%s-agentpath:%s", is_tool ? "-J" : "", self.dli_fname) < 0)
        return NULL;
    return option;
}

static void add_agent(int *count, char ***arguments, bool is_tool)
{
    char *option = agent_option(is_tool);
    char **longer = option ? calloc(*count + 2, sizeof *longer) : NULL;
    if (longer)
        agent_expect();
    /* A launcher that has to change its library path runs itself again, with our option. */
    if (!longer || (*count > 1 && strcmp((*arguments)[1], option) == 0)) {
        free(option);
        free((void *)longer);
        return;
    }
    longer[0] = (*arguments)[0];
    longer[1] = option;
    memcpy((void *)(longer + 2), (void *)(*arguments + 1), (*count - 1) * sizeof *longer);
    *arguments = longer;
    ++*count;
}

EXPORT int JLI_Launch(int count, char **arguments, int tool_count, const char **tool_arguments,
                      int path_count, const char **path, const char *full_version,
                      const char *version, const char *program, const char *launcher,
                      jboolean is_tool, jboolean has_wildcards, jboolean is_windowed,
                      jint ergonomics)
{
    /* Not through REAL, which every native program would then look up in vain. */
    __typeof__(&JLI_Launch) launch = dlsym(RTLD_NEXT, "JLI_Launch");
    if (!launch)
        launch = dlsym(dlopen("libjli.so", RTLD_LAZY | RTLD_NOLOAD), "JLI_Launch");
    if (may_attach(count, arguments))
        add_agent(&count, &arguments, is_tool);
    return launch(count, arguments, tool_count, tool_arguments, path_count, path, full_version,
                  version, program, launcher, is_tool, has_wildcards, is_windowed, ergonomics);
}
