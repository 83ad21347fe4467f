#include "support/report.h"

#include <glib.h>
#include <stdlib.h>

#include "support/files.h"
#include "support/text.h"

struct outcome reporter_run(const char *const *arguments)
{
    struct outcome outcome = RUN(.argv = args_join(ARGS(reporter_path()), arguments));
    cr_assert(outcome.status <= 2, "lockprof-report: status %d\n%.8000s", outcome.status,
              outcome.err);
    return outcome;
}

static json_t *reporter_json(const char *const *arguments, const char *const *options)
{
    struct outcome outcome = reporter_run(args_join(arguments, options));
    cr_assert(outcome.status == 0, "lockprof-report: status %d\n%s", outcome.status, outcome.err);
    return json_parse(outcome.out);
}

json_t *report_json(const char *runs, const char *const *options)
{
    return reporter_json(ARGS(runs, "--json"), options);
}

json_t *threads_json(const char *runs, const char *const *options)
{
    return reporter_json(ARGS("threads", runs, "--json"), options);
}

json_t *profile_json(const char *const *argv, const char *const *env)
{
    return report_json(RUN_OK(.argv = argv, .env = env, .profiled = true).runs, NULL);
}

json_t *json_parse(const char *text)
{
    json_error_t error;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    cr_assert(json, "not JSON: %s, at line %d of:\n%.2000s", error.text, error.line, text);
    return kept(json);
}

const char *json_show(const json_t *json)
{
    return json ? text_format("%.6000s",
                              (char *)kept(json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY)))
                : "(nothing)";
}

json_t *json_at(const json_t *json, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (char **step = steps; *step; step++) {
        json = json_is_array(json) ? json_array_get(json, strtoul(*step, NULL, 10))
                                   : json_object_get(json, *step);
    }
    return (json_t *)json;
}

static void require(bool found, const char *what, const char *name, const json_t *where)
{
    if (!found)
        cr_assert_fail("no %s \"%s\" in %s", what, name, json_show(where));
}

long long json_int_at(const json_t *json, const char *path)
{
    const json_t *value = json_at(json, path);
    require(json_is_integer(value), "integer", path, json);
    return json_integer_value(value);
}

const char *json_text_at(const json_t *json, const char *path)
{
    const json_t *value = json_at(json, path);
    require(json_is_string(value), "string", path, json);
    return json_string_value(value);
}

bool json_bool_at(const json_t *json, const char *path)
{
    const json_t *value = json_at(json, path);
    require(json_is_boolean(value), "boolean", path, json);
    return json_is_true(value);
}

size_t json_size_at(const json_t *json, const char *path)
{
    const json_t *value = json_at(json, path);
    require(json_is_array(value), "list", path, json);
    return json_array_size(value);
}

static bool matches(const json_t *json, const char *path, const char *value)
{
    return !value || g_strcmp0(json_string_value(json_at(json, path)), value) == 0;
}

json_t *json_find(const json_t *list, const char *path, const char *value)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (matches(json_array_get(list, i), path, value))
            return json_array_get(list, i);
    }
    return NULL;
}

json_t *find_lock(const json_t *report, const char *name)
{
    return json_find(json_at(report, "locks"), "name", name);
}

json_t *find_pin(const json_t *report, const char *lock, const char *call)
{
    for (size_t i = 0; i < json_size_at(report, "pins"); i++) {
        json_t *pin = json_array_get(json_at(report, "pins"), i);
        if (matches(pin, "lock", lock) && matches(pin, "call", call))
            return pin;
    }
    return NULL;
}

json_t *find_finding(const json_t *report, const char *kind)
{
    return json_find(json_at(report, "findings"), "kind", kind);
}

json_t *report_lock(const json_t *report, const char *name)
{
    json_t *lock = find_lock(report, name);
    require(lock, "lock", name, json_at(report, "locks"));
    return lock;
}

json_t *report_pin(const json_t *report, const char *lock, const char *call)
{
    json_t *pin = find_pin(report, lock, call);
    require(pin, "pin", text_format("%s, %s", lock ? lock : "any lock", call ? call : "any call"),
            json_at(report, "pins"));
    return pin;
}

json_t *report_finding(const json_t *report, const char *kind)
{
    json_t *finding = find_finding(report, kind);
    require(finding, "finding", kind, json_at(report, "findings"));
    return finding;
}

json_t *stack_frame(const json_t *stack, const char *part)
{
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const char *function = json_string_value(json_at(json_array_get(stack, i), "function"));
        if (function && strstr(function, part))
            return json_array_get(stack, i);
    }
    return NULL;
}

void assert_no_error_finding(const json_t *report)
{
    const json_t *finding = json_find(json_at(report, "findings"), "severity", "error");
    cr_assert(!finding, "false alarm: %s", json_show(finding));
}
