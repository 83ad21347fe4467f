/* Real software behaves the same under the shim, and yields a sensible report. */
#include <glib.h>
#include <signal.h>
#include <unistd.h>

#include "compare.h"

static json_t *sound_report(const char *runs)
{
    json_t *report = report_json(runs, NULL);
    assert_no_error_finding(report);
    cr_assert_eq(json_int_at(report, "dropped_events"), 0);
    return report;
}

static int count_processes(const json_t *report, const char *name)
{
    int count = 0;
    size_t index;
    const json_t *process;
    json_array_foreach(json_at(report, "processes"), index, process) count +=
        g_str_has_suffix(json_text_at(process, "command"), name);
    return count;
}

static json_t *compare_command(const char *const *argv, int status)
{
    struct outcome bare = RUN(.argv = argv), profiled = RUN(.argv = argv, .profiled = true);
    cr_assert_eq(bare.status, status, "%s", bare.err);
    cr_assert_str_not_empty(bare.out);
    assert_same_outcome(bare, profiled);
    return sound_report(profiled.runs);
}

/* Its threads, signal handlers and user, as the kernel sees them. */
static const char *kernel_view(pid_t pid)
{
    return RUN_OK(.argv = ARGS("grep", "-E", "^(Uid|Threads|SigIgn|SigCgt):",
                               text_format("/proc/%d/status", pid)))
        .out;
}

static struct outcome stop_server(struct process *server, int number, const char *replies)
{
    const char *view = kernel_view(server->pid);
    kill(server->pid, number);
    struct outcome outcome = process_finish(server);
    outcome.out = text_format("%s%s%s", outcome.out, view, replies);
    cr_assert_eq(outcome.status, 0, "status %d: %s", outcome.status, outcome.err);
    return outcome;
}

enum { REQUESTS = 200 };

static struct outcome run_memcached(bool profiled)
{
    int port = free_port();
    struct process *server =
        server_start((struct command){.argv = ARGS("memcached", "-u", "nobody", "-l", "127.0.0.1",
                                                   "-t", "4", "-p", text_format("%d", port)),
                                      .profiled = profiled},
                     port);
    GString *replies = kept(g_string_new(""));
    for (int i = 0; i < REQUESTS; i++)
        g_string_append(replies,
                        server_ask(port,
                                   text_format("set k%d 0 0 3\r\n%03d\r\nget k%d\r\n", i, i, i / 2),
                                   "END\r\n"));
    return stop_server(server, SIGTERM, replies->str);
}

Test(software, memcached_dropping_root)
{
    struct outcome bare = run_memcached(false), profiled = run_memcached(true);
    assert_same_outcome(bare, profiled);
    assert_lacks(profiled.out, "Uid:\t0\t");
    json_t *report = sound_report(profiled.runs);
    cr_assert_gt(sum_rows(report, "locks", "name", "", "acquisitions"), 2 * REQUESTS);
    cr_assert_gt(sum_rows(report, "blocks", "call", "epoll_wait", "count"), 0);
    cr_assert_str_eq(json_text_at(report, "processes.0.state"), "exited");
}

static struct outcome run_nginx(bool profiled)
{
    int port = free_port();
    const char *configuration = scratch_write(
        "nginx.conf",
        text_format("daemon off; worker_processes 2; pid nginx.pid; events {}\n"
                    "http { access_log off; client_body_temp_path temp; proxy_temp_path temp;\n"
                    "  fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;\n"
                    "  server { listen 127.0.0.1:%d; return 200 \"served $uri\\n\"; } }\n",
                    port));
    struct process *server =
        server_start((struct command){.argv = ARGS("nginx", "-p", scratch_dir(), "-e", "stderr",
                                                   "-c", configuration),
                                      .profiled = profiled},
                     port);
    GString *replies = kept(g_string_new(""));
    for (int i = 0; i < REQUESTS; i++)
        g_string_append(replies, server_ask(port, text_format("GET /%d\r\n", i), NULL));
    assert_contains(replies->str, "served /199\n");
    return stop_server(server, SIGQUIT, replies->str);
}

Test(software, nginx_with_workers)
{
    struct outcome bare = run_nginx(false), profiled = run_nginx(true);
    assert_same_outcome(bare, profiled);
    json_t *report = sound_report(profiled.runs);
    cr_assert_eq(count_processes(report, "nginx"), 3, "%s",
                 json_show(json_at(report, "processes")));
    cr_assert_gt(sum_rows(report, "blocks", "call", "epoll_wait", "count"), 0);
    cr_assert_null(json_find(json_at(report, "processes"), "state", "killed"));
}

Test(software, python_with_threads_and_subprocesses)
{
    const char *script =
        scratch_write("pool.py", "import concurrent.futures, os, subprocess, threading, time\n"
                                 "lock = threading.Lock()\n"
                                 "def job(number):\n"
                                 "    with lock:\n"
                                 "        time.sleep(0.005)\n"
                                 "    return subprocess.check_output(['/bin/echo', str(number)])\n"
                                 "with concurrent.futures.ThreadPoolExecutor(4) as pool:\n"
                                 "    print(list(pool.map(job, range(20))))\n"
                                 "with concurrent.futures.ProcessPoolExecutor(2) as pool:\n"
                                 "    print(list(pool.map(abs, range(-9, 0))))\n"
                                 "print(sorted(os.listdir('/proc/self/fd')))\n");
    json_t *report = compare_command(ARGS("/usr/bin/python3", script), 0);
    cr_assert_eq(count_processes(report, "echo"), 20);
    cr_assert_geq(sum_rows(report, "blocks", "call", "clock_nanosleep", "total_ns"),
                  20 * 5000000LL);
    cr_assert_gt(sum_rows(report, "blocks", "call", "sem_", "count"), 0);
}

Test(software, node_with_workers_and_children)
{
    const char *script = scratch_write(
        "app.js",
        "const {Worker} = require('worker_threads'), fs = require('fs');\n"
        "const pbkdf2 = require('util').promisify(require('crypto').pbkdf2);\n"
        "(async () => {\n"
        "  const keys = [1, 2, 3, 4].map(n => pbkdf2('a', 'b', 5000 * n, 8, 'sha1'));\n"
        "  console.log((await Promise.all(keys)).map(key => key.toString('hex')));\n"
        "  const code = 'require(`worker_threads`).parentPort.postMessage(42)';\n"
        "  const worker = new Worker(code, {eval: true});\n"
        "  console.log(await new Promise(done => worker.on('message', done)));\n"
        "  console.log((await fs.promises.readFile(__filename)).length);\n"
        "  console.log(`${require('child_process').execFileSync('/bin/echo', ['hi'])}`);\n"
        "  process.exitCode = 5;\n"
        "})();\n");
    json_t *report = compare_command(ARGS("node", script), 5);
    cr_assert_eq(count_processes(report, "echo"), 1);
    cr_assert_gt(sum_rows(report, "locks", "name", "", "acquisitions"), 100);
}

Test(software, a_shell_pipeline)
{
    const char *script =
        "seq 200000 | sort -r --parallel=2 | pigz -p 2 -n | gzip -d | md5sum;"
        "yes | head -n 2; echo ${PIPESTATUS[@]}; ls /proc/self/fd; ./absent; exit 6";
    json_t *report = compare_command(ARGS("bash", "-c", script), 6);
    for (const char *const *name = ARGS("seq", "sort", "pigz", "gzip", "md5sum", "yes", "head");
         *name; name++)
        cr_assert_eq(count_processes(report, *name), 1, "%s", *name);
    cr_assert_gt(sum_rows(report, "locks", "name", "", "acquisitions"), 0);
}

Test(software, a_parallel_make)
{
    scratch_write("Makefile", "objects := $(addsuffix .o,a b c d e f)\n"
                              "all: $(objects)\n"
                              "\tcc -shared $^ -o all.so && md5sum all.so\n"
                              "$(objects): %.o:\n"
                              "\techo 'int $*(void) { return 1; }' | cc -x c -c - -o $@\n");
    json_t *report =
        compare_command(ARGS("env", "-u", "MAKEFLAGS", "-u", "MAKELEVEL", "make", "-sB", "-j4"), 0);
    cr_assert_eq(count_processes(report, "cc1"), 6);
    cr_assert_null(find_finding(report, "blind-spot"), "%s",
                   json_show(json_at(report, "findings")));
}
