/* pprof's gzipped protocol buffer, with the columns of Go's mutex profile, which fleet tools know.
 */
#include "output/exports.h"
#include "output/gzip.h"
#include "output/numbering.h"
#include "output/sample_path.h"
#include "pprof.pb-c.h"

enum { MAPPING_ID = 1, MOST_LABELS = 4 };

struct builder {
    struct numbering strings;
    struct numbering functions; /* name and file */
    struct numbering locations; /* function and line */
    uint32_t *frame_locations;  /* ids, by a frame's index; 0 until needed */
    GPtrArray *allocations;
};

static void *allocate(struct builder *builder, size_t count, size_t size)
{
    void *memory = g_malloc0_n(count, size);
    g_ptr_array_add(builder->allocations, memory);
    return memory;
}

static void *new_message(struct builder *builder, const ProtobufCMessageDescriptor *type)
{
    void *message = allocate(builder, 1, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

static uint32_t string(struct builder *builder, const char *text)
{
    return numbering_string(&builder->strings, text ? text : "");
}

static uint32_t location_id(struct builder *builder, const struct sample *sample,
                            const struct step *step)
{
    const struct frame *frame = step->frame;
    if (frame && builder->frame_locations[frame->index])
        return builder->frame_locations[frame->index];
    g_autofree char *name = step_export_name(sample, step);
    uint32_t name_at = string(builder, name);
    uint32_t file_at = string(builder, frame ? frame->file : NULL);
    uint32_t function = numbering_pair(&builder->functions, name_at, file_at);
    uint32_t id = numbering_pair(&builder->locations, function, frame ? frame->line : 0) + 1;
    if (frame)
        builder->frame_locations[frame->index] = id;
    return id;
}

static Pprof__Label *add_label(struct builder *builder, Pprof__Sample *message, const char *key,
                               const char *text)
{
    Pprof__Label *label = new_message(builder, &pprof__label__descriptor);
    label->key = string(builder, key);
    label->text = string(builder, text);
    return message->labels[message->n_labels++] = label;
}

static Pprof__Sample *sample_message(struct builder *builder, const struct sample *sample,
                                     GArray *steps)
{
    Pprof__Sample *message = new_message(builder, &pprof__sample__descriptor);
    sample_path(sample, steps);
    message->n_locations = steps->len;
    message->locations = allocate(builder, steps->len, sizeof *message->locations);
    for (guint i = 0; i < steps->len; i++)
        message->locations[steps->len - 1 - i] =
            location_id(builder, sample, &g_array_index(steps, struct step, i));

    message->n_values = 2;
    message->values = allocate(builder, message->n_values, sizeof *message->values);
    message->values[0] = sample->count;
    message->values[1] = sample->ns;

    message->labels = allocate(builder, MOST_LABELS, sizeof *message->labels);
    if (sample->lock)
        add_label(builder, message, "lock", sample->lock->name);
    if (sample->call != CALL_NONE)
        add_label(builder, message, "call", call_name(sample->call));
    if (sample->thread) {
        add_label(builder, message, "thread", sample->thread->name);
        add_label(builder, message, "tid", NULL)->number = sample->thread->tid;
    }
    return message;
}

static void add_samples(struct builder *builder, Pprof__Profile *message,
                        const struct profile *profile, struct export_options options)
{
    g_autoptr(Samples) samples = samples_of_events(profile, options.view, NULL, NULL);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct step));
    message->samples = allocate(builder, samples->list->len, sizeof *message->samples);
    EACH_POINTER (const struct sample, sample, samples->list)
        if (options.idle || !sample->idle)
            message->samples[message->n_samples++] = sample_message(builder, sample, steps);
}

static void add_locations(struct builder *builder, Pprof__Profile *message)
{
    message->n_locations = builder->locations.keys->len;
    message->locations = allocate(builder, message->n_locations, sizeof *message->locations);
    for (uint32_t i = 0; i < message->n_locations; i++) {
        Pprof__Location *location = new_message(builder, &pprof__location__descriptor);
        location->id = i + 1;
        location->mapping = MAPPING_ID;
        location->n_lines = 1;
        location->lines = allocate(builder, 1, sizeof *location->lines);
        location->lines[0] = new_message(builder, &pprof__line__descriptor);
        location->lines[0]->function = numbering_first(&builder->locations, i) + 1;
        location->lines[0]->line = numbering_second(&builder->locations, i);
        message->locations[i] = location;
    }
}

static void add_functions(struct builder *builder, Pprof__Profile *message)
{
    message->n_functions = builder->functions.keys->len;
    message->functions = allocate(builder, message->n_functions, sizeof *message->functions);
    for (uint32_t i = 0; i < message->n_functions; i++) {
        Pprof__Function *function = new_message(builder, &pprof__function__descriptor);
        function->id = i + 1;
        function->name = numbering_first(&builder->functions, i);
        function->file = numbering_second(&builder->functions, i);
        message->functions[i] = function;
    }
}

/* One mapping, which says that the names are resolved, so that readers look for no binary. */
static void add_mapping(struct builder *builder, Pprof__Profile *message,
                        const struct profile *profile)
{
    const struct process *first = profile->processes->len ? profile->processes->pdata[0] : NULL;
    Pprof__Mapping *mapping = new_message(builder, &pprof__mapping__descriptor);
    mapping->id = MAPPING_ID;
    mapping->file = string(builder, first ? first->executable : NULL);
    mapping->has_functions = mapping->has_files = mapping->has_lines = true;
    message->n_mappings = 1;
    message->mappings = allocate(builder, 1, sizeof *message->mappings);
    message->mappings[0] = mapping;
}

static Pprof__Unit *unit_message(struct builder *builder, const char *name, const char *unit)
{
    Pprof__Unit *message = new_message(builder, &pprof__unit__descriptor);
    message->name = string(builder, name);
    message->unit = string(builder, unit);
    return message;
}

static void write_message(FILE *file, const Pprof__Profile *message)
{
    uint8_t *packed = g_malloc(pprof__profile__get_packed_size(message));
    g_autoptr(GBytes) compressed = gzip_compress(packed, pprof__profile__pack(message, packed));
    g_free(packed);
    fwrite(g_bytes_get_data(compressed, NULL), 1, g_bytes_get_size(compressed), file);
}

void pprof_write(FILE *file, const struct profile *profile, struct export_options options)
{
    struct builder builder = {numbering_of_strings(), numbering_of_pairs(), numbering_of_pairs(),
                              .allocations = g_ptr_array_new_with_free_func(g_free)};
    builder.frame_locations = allocate(&builder, profile->frames->len, sizeof(uint32_t));
    string(&builder, ""); /* the format wants it first */

    Pprof__Profile message = PPROF__PROFILE__INIT;
    Pprof__Unit *columns[2];
    columns[0] = unit_message(&builder, "contentions", "count");
    columns[1] = unit_message(&builder, "delay", "nanoseconds");
    message.columns = columns;
    message.n_columns = G_N_ELEMENTS(columns);
    message.period_unit = columns[0];
    message.period = 1;
    message.duration_ns = profile->duration_ns;
    if (profile->runs->len) {
        const struct run *run = profile->runs->pdata[0];
        message.start_ns = run->start_realtime_ns + profile->filters.from_ns;
    }
    add_samples(&builder, &message, profile, options);
    add_locations(&builder, &message);
    add_functions(&builder, &message);
    add_mapping(&builder, &message, profile);
    message.strings = (char **)builder.strings.keys->pdata;
    message.n_strings = builder.strings.keys->len;
    write_message(file, &message);

    numbering_clear(&builder.strings);
    numbering_clear(&builder.functions);
    numbering_clear(&builder.locations);
    g_ptr_array_unref(builder.allocations);
}
