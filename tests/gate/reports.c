#include "gate/reports.h"

#include "load/saved_report.h"

#define OR(value, fallback) ((value) ? (value) : (fallback))

static json_t *stack_of(const struct sample *sample, unsigned first)
{
    g_auto(GStrv) names = g_strsplit(OR(sample->chain, "ask;post;main"), ";", -1);
    json_t *stack = json_array();
    for (unsigned index = first; names[index]; index++) {
        int line = (int)(g_str_hash(names[index]) % 1000) + 10;
        if (index == 0 && sample->line)
            line = sample->line;
        json_array_append_new(stack, json_pack("{ss ss si ss}", "function", names[index], "file",
                                               "/src/app/db.c", "line",
                                               line - (first && index == first), "module", "app"));
    }
    return stack;
}

static json_t *timing_of(long long count, long long each_ns)
{
    return json_pack("{sI sI sI sI sI}", "count", count, "total_ns", count * each_ns, "p50_ns",
                     each_ns, "p99_ns", each_ns, "max_ns", each_ns);
}

static json_t *calls_of(const struct sample *sample, long long count, long long each_ns)
{
    json_t *row = timing_of(count, each_ns);
    json_object_update_new(row, json_pack("{ss ss so}", "call", OR(sample->call, "recv"), "peer",
                                          "10.0.0.7:3306", "stack", stack_of(sample, 0)));
    return row;
}

static void add_sample(json_t *report, const struct sample *sample)
{
    const char *lock = OR(sample->lock, "db_lock");
    json_t *locks = json_object_get(report, "locks"), *blocks = json_object_get(report, "blocks");
    if (!json_find(locks, "name", lock))
        json_array_append_new(locks,
                              json_pack("{ss ss ss si sI so}", "id", lock, "name", lock, "kind",
                                        OR(sample->lock_kind, "mutex"), "instances", 1,
                                        "acquisitions", OR(sample->acquisitions, 1000), "wait",
                                        timing_of(sample->wait_ns ? 10 : 0, sample->wait_ns / 10)));
    if (sample->quick_calls)
        json_array_append_new(blocks,
                              calls_of(sample, sample->quick_calls, OR(sample->quick_ns, US(2))));

    json_t *row = calls_of(sample, OR(sample->count, 100), OR(sample->each_ns, MS(5)));
    if (sample->no_pin) {
        json_array_append_new(blocks, row);
        return;
    }
    const char *key = text_format("%s %s %s", lock, OR(sample->call, ""), OR(sample->chain, ""));
    json_object_update_new(
        row, json_pack("{ss ss ss sI sb so}", "id", text_format("%08x", g_str_hash(key)), "kind",
                       "lock", "lock", lock, "quick_calls", sample->quick_calls, "maybe_preempted",
                       sample->maybe_preempted, "acquired_at", stack_of(sample, 1)));
    json_array_append_new(json_object_get(report, "pins"), row);
}

json_t *sample_report(long long duration_ns, const struct sample *samples, size_t count)
{
    json_t *report =
        kept(json_pack("{si sI sI s[{si ss ss}] s[] s[] s[] s[]}", "schema", 1, "duration_ns",
                       duration_ns, "min_pin_ns", US(100), "processes", "pid", 7, "command",
                       "./app", "state", "exited", "findings", "pins", "locks", "blocks"));
    for (size_t index = 0; index < count; index++)
        add_sample(report, &samples[index]);
    return report;
}

static const char *new_file(const char *text)
{
    static int serial;
    return scratch_write(text_format("report%d.json", ++serial), text);
}

const char *report_file(const json_t *report)
{
    return new_file(kept(json_dumps(report, JSON_INDENT(2))));
}

struct profile *report_profile(const json_t *report)
{
    GError *error = NULL;
    struct profile *profile = saved_report_load(report_file(report), &error);
    cr_assert(profile, "%s", profile ? "" : error->message);
    return kept(profile);
}

const char *record(const char *program, const char *const *arguments)
{
    const char *path = test_program(text_format("gate/%s", program));
    return RUN_OK(.argv = args_join(ARGS(path), arguments), .profiled = true).runs;
}

const char *save_baseline(const char *runs)
{
    struct outcome saved = REPORT(runs, "--json");
    assert_status(saved, 0);
    return new_file(saved.out);
}

const char *unwrapped(const char *text)
{
    g_auto(GStrv) lines = g_regex_split_simple("\\s*\\n\\s*", text, 0, 0);
    return kept(g_strjoinv(" ", lines));
}
