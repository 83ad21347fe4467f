/* When the shim attaches, what it leaves out, and what it says when it cannot. */
#include <glib.h>

#include "jdk.h"

static void assert_no_native_locks_but(const json_t *report, const char *name)
{
    for (size_t i = 0; i < json_size_at(report, "locks"); i++) {
        const json_t *lock = json_array_get(json_at(report, "locks"), i);
        const char *kind = json_text_at(lock, "kind");
        cr_assert(!strcmp(kind, "monitor") || !strcmp(kind, "concurrent") ||
                      !strcmp(json_text_at(lock, "name"), name),
                  "%s", json_show(lock));
    }
}

static void assert_says_it_was_not_attached(const char *runs)
{
    json_t *report = report_json(runs, NULL), *spot = report_finding(report, "blind-spot");
    assert_no_error_finding(report);
    cr_assert_eq(json_size_at(report, "pins"), 0, "%s", json_show(json_at(report, "pins")));
    cr_assert(strstr(json_text_at(spot, "message"), "not attached"), "%s", json_show(spot));
    cr_assert_neq(REPORT("check", runs).status, 0);
}

ON_EVERY_JDK(attach, keeps_a_jni_librarys_locks_and_none_of_hotspots)
{
    json_t *report = java_report(jdk, "Locks", "jni");
    cr_assert_eq(json_int_at(report_lock(report, "native_lock"), "acquisitions"), 1);
    cr_assert_eq(json_int_at(report_pin(report, "native_lock", "usleep"), "count"), 1);
    cr_assert_null(find_finding(report, "blind-spot"));
    assert_no_native_locks_but(report, "native_lock");
}

ON_EVERY_JDK(attach, leaves_the_output_of_the_jdks_tools_alone)
{
    const char *const *commands[] = {ARGS(jdk_tool(jdk, "java"), "-version"),
                                     ARGS(jdk_tool(jdk, "java"), "Missing"),
                                     ARGS(jdk_tool(jdk, "javac"), "--version")};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        struct outcome bare = RUN(.argv = commands[i]);
        struct outcome profiled = RUN(.argv = commands[i], .profiled = true);
        cr_assert_eq(profiled.status, bare.status);
        cr_assert_str_eq(profiled.out, bare.out);
        cr_assert_str_eq(profiled.err, bare.err);
        cr_assert_null(find_finding(report_json(profiled.runs, NULL), "blind-spot"));
    }
}

ON_EVERY_JDK(attach, stays_out_of_a_jvm_that_writes_a_class_archive)
{
    const char *option = text_format("-XX:ArchiveClassesAtExit=%s", scratch_path("classes.jsa"));
    const char *const *argv = ARGS(jdk_tool(jdk, "java"), "-Xshare:auto", option, "-version");
    struct outcome profiled = RUN(.argv = argv, .profiled = true);
    cr_assert_eq(profiled.status, RUN(.argv = argv).status, "%s", profiled.out);
    assert_says_it_was_not_attached(profiled.runs);
}

Test(attach, stays_out_of_a_jvm_that_uses_an_aot_cache)
{
    const char *java = jdk_tool(25, "java"), *cache = scratch_path("classes.aot");
    RUN_OK(.argv = ARGS(java, text_format("-XX:AOTCacheOutput=%s", cache), "-version"));
    struct outcome profiled = RUN_OK(.argv = ARGS(java, text_format("-XX:AOTCache=%s", cache),
                                                  "-XX:AOTMode=on", "-version"),
                                     .profiled = true);
    cr_assert_str_empty(profiled.out);
    assert_says_it_was_not_attached(profiled.runs);
}

Test(attach, stays_out_of_a_jvm_with_a_file_of_flags)
{
    scratch_write("flags", "+RecordDynamicDumpInfo\n");
    const char *option = text_format("-XX:Flags=%s", scratch_path("flags"));
    assert_says_it_was_not_attached(
        RUN_OK(.argv = ARGS(jdk_tool(17, "java"), option, "-version"), .profiled = true).runs);
}

ON_EVERY_JDK(attach, lets_the_last_thread_and_its_pool_be_collected)
{
    java_run(jdk, "Locks", "awaitCollection");
}

/* An exiting JVM waits 300 ms for a thread that stays in native code. */
ON_EVERY_JDK(attach, leaves_no_thread_in_native_code)
{
    cr_assert(strstr(java_run(jdk, "Locks", "awaitRestingWatchdog").out, "rests"));
}

Test(attach, is_turned_off_by_its_setting)
{
    struct command command = java_command(17, "Locks", "sleepUnderMonitor");
    command.env = ARGS("LOCKPROF_JVM=0");
    struct outcome run = command_run_ok(command);
    cr_assert_null(find_lock(report_json(run.runs, NULL), "Locks$Ledger"));
    assert_says_it_was_not_attached(run.runs);
}

Test(attach, counts_once_when_the_option_is_given_too)
{
    struct command command = java_command(17, "Locks", "sleepUnderMonitor");
    command.env = ARGS(text_format("JAVA_TOOL_OPTIONS=-agentpath:%s", shim_path()));
    json_t *report = report_json(command_run_ok(command).runs, NULL);
    cr_assert_eq(json_int_at(report_lock(report, "Locks$Ledger"), "wait.count"), 3);
}

Test(attach, embedded_jvm_needs_the_option)
{
    const char *bin = g_path_get_dirname(jdk_tool(17, "java"));
    const char *argv[] = {test_program("java/embedder"),
                          text_format("%s/../lib/server/libjvm.so", bin),
                          "Locks",
                          "sleepUnderMonitor",
                          text_format("-Djava.class.path=%s", test_program("java")),
                          NULL,
                          NULL};
    assert_says_it_was_not_attached(RUN_OK(.argv = argv, .profiled = true).runs);
    argv[5] = text_format("-agentpath:%s", shim_path());
    json_t *report = report_json(RUN_OK(.argv = argv, .profiled = true).runs, NULL);
    cr_assert_eq(json_int_at(report_lock(report, "Locks$Ledger"), "wait.count"), 3);
    cr_assert_null(find_finding(report, "blind-spot"));
    assert_no_error_finding(report);
}

Test(attach, survives_a_launcher_that_runs_itself_again)
{
    struct command command = java_command(17, "Locks", "sleepUnderMonitor");
    /* It does so when the library path leads to another JVM. */
    scratch_write("other/lib/server/libjvm.so", "");
    command.env = ARGS(text_format("LD_LIBRARY_PATH=%s", scratch_path("other/lib/server")));
    json_t *report = report_json(command_run_ok(command).runs, NULL);
    cr_assert_eq(json_size_at(report, "processes"), 2);
    cr_assert_eq(json_int_at(report_lock(report, "Locks$Ledger"), "wait.count"), 3);
}

ON_EVERY_JDK(attach, tomcat_serves_the_same_under_load)
{
    int port = free_port();
    const char *path = text_format("%s:/usr/share/java/tomcat10-embed-core.jar:"
                                   "/usr/share/java/jakarta-annotation-api.jar",
                                   test_program("java"));
    struct process *server = START(.argv = ARGS(jdk_tool(jdk, "java"), "-Xcheck:jni", "-cp", path,
                                                "Server", text_format("%d", port), scratch_dir()),
                                   .profiled = true);
    process_wait_for_line(server, "port");
    const char *page = server_ask(port, "GET /cart HTTP/1.0\r\n\r\n", NULL);
    cr_assert(strstr(page, "<p>Item 19 of /cart</p>"), "%s", page);
    struct outcome load = RUN_OK(.argv = ARGS("wrk", "-t1", "-c16", "-d2s", "--timeout", "30s",
                                              text_format("http://127.0.0.1:%d/", port)));
    cr_assert(!strstr(load.out, "Non-2xx") && !strstr(load.out, "Socket errors"), "%s", load.out);

    const char *dump = REPORT("threads", "--json", server->runs).out;
    cr_assert(strstr(dump, text_format("http-nio-127.0.0.1-%d-exec-1", port)), "%s", dump);
    struct outcome end = process_finish(server);
    cr_assert_eq(end.status, 0, "%s", end.err);
    cr_assert_null(strstr(end.out, "WARNING"), "%s", end.out);
    json_t *report = report_json(end.runs, NULL);
    assert_no_error_finding(report);
    assert_no_native_locks_but(report, "");
    cr_assert_eq(json_int_at(report, "dropped_events"), 0);
}
