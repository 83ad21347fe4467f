/* Healthy software under load raises no error: while it works, at rest, and after it has ended. */
#include <glib.h>
#include <signal.h>

#include "hangs/scenes.h"

static void assert_sound(const char *runs)
{
    json_t *report = report_json(runs, NULL);
    assert_no_error_finding(report);
    cr_assert_gt(json_size_at(report, "locks") + json_size_at(report, "blocks"), 0);
    cr_assert_eq(REPORT("threads", runs).status, 0);
}

static void assert_sound_under(struct process *server, const char *const *load, int signal)
{
    struct process *client = START(.argv = load);
    assert_sound(server->runs);
    struct outcome outcome = process_finish(client);
    cr_assert_eq(outcome.status, 0, "%s", outcome.err);
    assert_sound(server->runs);
    process_kill(server, signal);
    assert_sound(server->runs);
}

Test(real_programs, redis)
{
    int port = free_port();
    struct process *redis = redis_start(port, true);
    assert_contains(server_ask(port, "BGREWRITEAOF\r\n", "\n"), "+");
    assert_sound_under(redis,
                       ARGS("redis-benchmark", "-h", "127.0.0.1", "-p", text_format("%d", port),
                            "-n", "10000", "-t", "set,get,lpush", "-q"),
                       SIGTERM);
}

Test(real_programs, memcached)
{
    int port = free_port();
    const char *number = text_format("%d", port);
    struct process *memcached =
        server_start((struct command){.argv = ARGS("memcached", "-l", "127.0.0.1", "-p", number,
                                                   "-U", "0", "-t", "4", "-m", "8", "-u", "nobody"),
                                      .profiled = true},
                     port);
    assert_sound_under(
        memcached,
        ARGS("/usr/bin/python3", source_path("tests/hangs/programs/memcached_load.py"), number),
        SIGTERM);
}

Test(real_programs, nginx)
{
    int port = free_port();
    const char *page = scratch_write("site/index.html", "hello\n");
    const char *settings = scratch_write(
        "nginx.conf",
        text_format(
            "daemon off; worker_processes 2; pid nginx.pid; error_log stderr;\n"
            "user %s; thread_pool default threads=4; events {}\n"
            "http { access_log off; aio threads; client_body_temp_path t;\n"
            "  proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;\n"
            "  server { listen 127.0.0.1:%d; location / { try_files /index.html =404; "
            "root site; } } }\n",
            g_get_user_name(), port));
    struct process *nginx = server_start(
        (struct command){.argv = ARGS("nginx", "-e", "stderr", "-p", scratch_dir(), "-c", settings),
                         .profiled = true},
        port);
    assert_contains(server_ask(port, "GET / HTTP/1.0\r\n\r\n", NULL), file_read(page, NULL));
    assert_sound_under(
        nginx,
        ARGS("wrk", "-t", "1", "-c", "8", "-d", "1s", text_format("http://127.0.0.1:%d/", port)),
        SIGKILL);
}

Test(real_programs, rocksdb)
{
    struct outcome run =
        RUN_OK(.argv = ARGS("db_bench", text_format("--db=%s", scratch_path("db")),
                            "--benchmarks=fillrandom,readwhilewriting,compact", "--num=5000",
                            "--threads=4", "--write_buffer_size=262144", "--compression_type=none"),
               .profiled = true);
    assert_sound(run.runs);
}

Test(real_programs, python)
{
    struct process *python =
        START(.argv = ARGS("/usr/bin/python3", source_path("tests/hangs/programs/workers.py")),
              .profiled = true);
    process_wait_for_line(python, "working");
    assert_sound(python->runs);
    process_wait_for_line(python, "resting");
    assert_sound(python->runs);
    process_kill(python, SIGKILL);
    assert_contains(
        json_text_at(report_finding(report_json(python->runs, NULL), "blind-spot"), "message"),
        "Python");
    assert_sound(python->runs);
}
