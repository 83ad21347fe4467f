#include "hangs/scenes.h"

#include <glib.h>
#include <signal.h>

enum { LONG_NS = 150 * 1000 * 1000, POLL_US = 60 * 1000 };

static bool stands_still(const char *runs, size_t expected)
{
    struct outcome dump = REPORT("threads", runs, "--json");
    if (dump.status != 0)
        return false;
    json_t *threads = json_at(json_parse(dump.out), "threads");
    size_t living = 0;
    for (size_t i = 0; i < json_array_size(threads); i++) {
        json_t *thread = json_array_get(threads, i);
        if (strcmp(json_text_at(thread, "state"), "running") != 0)
            continue;
        living++;
        if (json_is_null(json_at(thread, "blocked")) ||
            json_int_at(thread, "blocked.for_ns") < LONG_NS ||
            strcmp(json_text_at(thread, "blocked.call"), "usleep") == 0)
            return false;
    }
    return living == expected;
}

void await_standstill(struct process *process, size_t threads)
{
    g_usleep(LONG_NS / 1000);
    do {
        g_usleep(POLL_US);
        process_keep_waiting(process, "every thread to block");
    } while (!stands_still(process->runs, threads));
}

static struct view view_of(const char *runs)
{
    return (struct view){report_json(runs, NULL), json_at(threads_json(runs, NULL), "threads")};
}

static bool any_runs(const json_t *report)
{
    return json_find(json_at(report, "processes"), "state", "running") != NULL;
}

struct standstill standstill_of(const char *const *argv, size_t threads)
{
    struct process *process = START(.argv = argv, .profiled = true);
    await_standstill(process, threads);
    struct standstill still = {.views[0] = view_of(process->runs), .runs = process->runs};
    cr_assert(any_runs(still.views[0].report));
    process_kill(process, SIGKILL);
    /* Only the first process is ours to wait for. */
    do
        still.views[1] = view_of(process->runs);
    while (any_runs(still.views[1].report));
    return still;
}

size_t count_findings(const json_t *report, const char *kind)
{
    const json_t *findings = json_at(report, "findings");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        count += strcmp(json_text_at(json_array_get(findings, i), "kind"), kind) == 0;
    return count;
}

static const char *sentences(const json_t *report)
{
    const json_t *findings = json_at(report, "findings");
    const char *text = "";
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);
        text = text_format("%s\n%s: %s", text, json_text_at(finding, "kind"),
                           json_text_at(finding, "message"));
    }
    return text;
}

json_t *only_finding(const json_t *report, const char *kind, const char *severity)
{
    cr_assert_eq(count_findings(report, kind), 1, "not one %s in:%s", kind, sentences(report));
    json_t *finding = report_finding(report, kind);
    cr_assert_str_eq(json_text_at(finding, "severity"), severity);
    cr_assert(g_str_has_suffix(json_text_at(finding, "message"), "."));
    cr_assert(g_str_has_suffix(json_text_at(finding, "fix"), "."));
    return finding;
}

void assert_no_finding(const json_t *report, const char *kind)
{
    cr_assert_eq(count_findings(report, kind), 0, "unexpected %s in:%s", kind, sentences(report));
}

bool finding_shows(const json_t *finding, const char *function)
{
    const json_t *stacks = json_at(finding, "stacks");
    for (size_t i = 0; i < json_array_size(stacks); i++)
        if (stack_frame(json_array_get(stacks, i), function))
            return true;
    return false;
}

bool finding_has_lock(const json_t *finding, const char *name)
{
    const json_t *locks = json_at(finding, "locks");
    for (size_t i = 0; i < json_array_size(locks); i++)
        if (strcmp(json_string_value(json_array_get(locks, i)), name) == 0)
            return true;
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *names_in(const struct view *view, const json_t *finding, const char *key)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const json_t *tids = json_at(finding, key);
    for (size_t i = 0; i < json_array_size(tids); i++) {
        for (size_t j = 0; j < json_array_size(view->threads); j++) {
            const json_t *thread = json_array_get(view->threads, j);
            bool is_main = json_int_at(thread, "tid") == json_int_at(thread, "pid");
            if (json_equal(json_at(thread, "tid"), json_array_get(tids, i)))
                g_ptr_array_add(names, (char *)(is_main ? "main" : json_text_at(thread, "name")));
        }
    }
    g_ptr_array_sort(names, compare_names);
    const char *text = "";
    for (guint i = 0, count = 1; i < names->len; i++, count++) {
        if (i + 1 < names->len && strcmp(names->pdata[i], names->pdata[i + 1]) == 0)
            continue;
        text = text_format("%s%s%s%s", text, *text ? " " : "", (const char *)names->pdata[i],
                           count > 1 ? text_format("*%u", count) : "");
        count = 0;
    }
    return text;
}
