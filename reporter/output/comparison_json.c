#include "output/comparison_json.h"

#include "output/json.h"

static json_t *rates_json(const struct cost *cost)
{
    return json_pack("{so so so}", "acquisitions", report_json_figure(cost->acquisitions),
                     "ns_per_second", report_json_figure(cost->ns_per_second), "ns_per_acquisition",
                     report_json_figure(cost->ns_per_acquisition));
}

static json_t *cost_json(const struct cost *cost)
{
    return cost->present ? report_json_add_timing(rates_json(cost), &cost->timing) : json_null();
}

static json_t *sum_side_json(const struct cost *cost)
{
    json_t *object = rates_json(cost);
    json_object_set_new(object, "count", report_json_figure(cost->timing.count));
    json_object_set_new(object, "total_ns", report_json_figure(cost->timing.total_ns));
    return object;
}

static json_t *sum_json(const struct compared *sum)
{
    return json_pack("{ss so so}", "change", change_name(sum->change), "old",
                     sum_side_json(&sum->costs[SIDE_OLD]), "new",
                     sum_side_json(&sum->costs[SIDE_NEW]));
}

static json_t *subject_json(const struct compared *row)
{
    const struct pin *pin = row->pin;
    if (row->finding)
        return report_json_finding(row->finding);
    if (row->lock)
        return json_pack("{ss ss ss}", "id", row->id, "name", row->lock->name, "kind",
                         lock_kind_name(row->lock->kind));
    return json_pack("{ss ss ss? ss ss? so so}", "id", row->id, "kind",
                     pin->kind == PIN_CARRIER ? "carrier" : "lock", "lock",
                     pin->lock ? pin->lock->name : NULL, "call", call_name(pin->call), "peer",
                     pin->peer, "stack", report_json_stack(pin->stack), "acquired_at",
                     report_json_stack(pin->acquired_at));
}

static json_t *rows_json(const GArray *rows)
{
    json_t *list = json_array();
    EACH_VALUE (const struct compared, row, rows) {
        json_t *object = subject_json(row);
        json_object_set_new(object, "change", json_string(change_name(row->change)));
        if (!row->finding) {
            json_object_set_new(object, "old", cost_json(&row->costs[SIDE_OLD]));
            json_object_set_new(object, "new", cost_json(&row->costs[SIDE_NEW]));
        }
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *run_json(const struct comparison *comparison, enum side side)
{
    g_autofree char *path = g_utf8_make_valid(comparison->paths[side], -1);
    return json_pack("{ss so}", "path", path, "duration_ns",
                     report_json_figure(comparison->profiles[side]->duration_ns));
}

void comparison_json_write(FILE *file, const struct comparison *comparison)
{
    json_t *notes = json_array();
    EACH_POINTER (const char, note, comparison->notes)
        json_array_append_new(notes, json_string(note));

    json_t *root = json_pack("{si sb}", "schema", REPORT_SCHEMA, "absolute", comparison->absolute);
    json_object_set_new(root, "old", run_json(comparison, SIDE_OLD));
    json_object_set_new(root, "new", run_json(comparison, SIDE_NEW));
    json_object_set_new(root, "notes", notes);
    json_object_set_new(root, "all_pins", sum_json(&comparison->all_pins));
    json_object_set_new(root, "all_waits", sum_json(&comparison->all_waits));
    json_object_set_new(root, "pins", rows_json(comparison->pins));
    json_object_set_new(root, "locks", rows_json(comparison->locks));
    json_object_set_new(root, "findings", rows_json(comparison->findings));
    report_json_print(file, root);
}
