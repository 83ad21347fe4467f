#include "symbols/debug_info.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/function_name.h"
#include "symbols/parallel.h"
#include "symbols/ranges.h"
#include "symbols/sections.h"
#include "symbols/symbols.h"

enum { MAX_NESTING = 256 };

/* Nearly all functions are found without looking inside types and other functions, which are the
 * bulk of a C++ unit. */
enum search { SEARCH_NONE, SEARCH_NAMESPACES, SEARCH_EVERYWHERE };

struct unit {
    Dwarf_Die die;
    Dwarf_Die body; /* `die`, or its other half in a .dwo file */
    enum search searched;
    bool is_expected;
    GArray *functions;       /* of Dwarf_Die */
    GArray *function_ranges; /* of indexes into `functions` */
    /* The linker leaves the code that it discards described at address 0, up to here. */
    uint64_t discarded_end;
};

/* libdw's handles are for one thread at a time. A unit stays with the one that read it. */
struct reader {
    Dwarf *dwarf;
    Dwarf *shared;
};

struct debug_info {
    struct elf_file *file, *shared_file;
    struct reader readers[PARALLEL_MAX_WORKERS];
    struct names *names;
    struct function_names *function_names;
    GArray *units;
    GArray *unit_ranges; /* of indexes into `units` */
};

/* ---- Indexes ---- */

/* Returns whether `die` has any code. */
static bool add_ranges(GArray *ranges, Dwarf_Die *die, uint64_t value, struct unit *unit)
{
    guint before = ranges->len;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        if (start == 0)
            unit->discarded_end = MAX(unit->discarded_end, end);
        else
            ranges_add(ranges, start, end, value);
    }
    return ranges->len > before;
}

/* libdw's own index needs .debug_aranges, which clang leaves out. */
static void index_units(struct debug_info *info)
{
    Dwarf_Die die;
    Dwarf *dwarf = info->readers[0].dwarf;
    for (Dwarf_CU *cu = NULL; dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &die, NULL) == 0;) {
        struct unit unit = {.die = die, .body = die};
        if (add_ranges(info->unit_ranges, &die, info->units->len, &unit))
            g_array_append_val(info->units, unit);
    }
    ranges_sort(info->unit_ranges);
}

static void index_functions(struct unit *unit, Dwarf_Die *parent, int nesting)
{
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram &&
            (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges)) &&
            add_ranges(unit->function_ranges, &die, unit->functions->len, unit))
            g_array_append_val(unit->functions, die);
        if (nesting < MAX_NESTING &&
            (tag == DW_TAG_namespace || unit->searched == SEARCH_EVERYWHERE))
            index_functions(unit, &die, nesting + 1);
    }
}

static void clear_unit(void *data)
{
    struct unit *unit = data;
    g_clear_pointer(&unit->functions, g_array_unref);
    g_clear_pointer(&unit->function_ranges, g_array_unref);
}

static void search_further(struct unit *unit)
{
    uint8_t type;
    Dwarf_Die split;
    if (dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && split.addr)
        unit->body = split;

    clear_unit(unit);
    unit->functions = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    unit->function_ranges = ranges_new();
    unit->searched++;
    index_functions(unit, &unit->body, 0);
    ranges_sort(unit->function_ranges);
}

static Dwarf_Die *find_function(struct unit *unit, uint64_t address)
{
    for (;; search_further(unit)) {
        const struct range *range =
            unit->searched == SEARCH_NONE ? NULL : ranges_find(unit->function_ranges, address);
        if (range)
            return &g_array_index(unit->functions, Dwarf_Die, range->value);
        if (unit->searched == SEARCH_EVERYWHERE)
            return NULL;
    }
}

static bool open_reader(const struct debug_info *info, struct reader *reader)
{
    if (reader->dwarf)
        return true;
    if (info->shared_file && !reader->shared &&
        !(reader->shared = dwarf_begin_elf(info->shared_file->elf, DWARF_C_READ, NULL)))
        return false;
    reader->dwarf = dwarf_begin_elf(info->file->elf, DWARF_C_READ, NULL);
    if (reader->dwarf && reader->shared)
        dwarf_setalt(reader->dwarf, reader->shared);
    return reader->dwarf;
}

struct debug_info *debug_info_new(struct elf_file *file, struct elf_file *shared,
                                  struct names *names)
{
    struct debug_info *info = g_new(struct debug_info, 1);
    *info = (struct debug_info){.file = file,
                                .shared_file = shared,
                                .names = names,
                                .function_names = function_names_new(names),
                                .units = g_array_new(FALSE, FALSE, sizeof(struct unit)),
                                .unit_ranges = ranges_new()};
    g_array_set_clear_func(info->units, clear_unit);
    sections_prepare(file);
    if (shared)
        sections_prepare(shared);
    if (open_reader(info, &info->readers[0]))
        index_units(info);
    if (info->units->len == 0)
        g_clear_pointer(&info, debug_info_free);
    return info;
}

void debug_info_free(struct debug_info *info)
{
    g_array_unref(info->unit_ranges);
    g_array_unref(info->units);
    function_names_free(info->function_names);
    for (size_t i = 0; i < PARALLEL_MAX_WORKERS; i++) {
        dwarf_end(info->readers[i].dwarf);
        dwarf_end(info->readers[i].shared);
    }
    g_free(info);
}

static struct unit *unit_at(const struct debug_info *info, uint64_t address)
{
    const struct range *range = ranges_find(info->unit_ranges, address);
    return range ? &g_array_index(info->units, struct unit, range->value) : NULL;
}

/* ---- Reading ahead ---- */

struct reading {
    struct debug_info *info;
    GPtrArray *units;
};

static void read_unit(void *context, size_t task, size_t worker)
{
    const struct reading *reading = context;
    struct unit *unit = reading->units->pdata[task];
    Dwarf_Die die;
    if (!dwarf_offdie(reading->info->readers[worker].dwarf, dwarf_dieoffset(&unit->die), &die) ||
        die.addr != unit->die.addr)
        return;
    unit->die = unit->body = die;
    Dwarf_Lines *lines;
    size_t count;
    dwarf_getsrclines(&unit->die, &lines, &count);
    search_further(unit);
}

void debug_info_read_ahead(struct debug_info *info, GHashTable *addresses)
{
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, addresses);
    for (void *address; g_hash_table_iter_next(&each, &address, NULL);) {
        struct unit *unit = unit_at(info, GPOINTER_TO_SIZE(address));
        if (unit && unit->searched == SEARCH_NONE && !unit->is_expected) {
            unit->is_expected = true;
            g_ptr_array_add(units, unit);
        }
    }
    for (size_t i = 0; i < parallel_workers(units->len); i++) {
        if (!open_reader(info, &info->readers[i]))
            return;
    }
    parallel_run(units->len, read_unit, &(struct reading){info, units});
}

/* ---- Places in the source ---- */

/* libdw puts the compiler's working folder in front of some names and not of others. */
static void set_file(struct symbols_frame *frame, struct names *names, struct unit *unit,
                     const char *file)
{
    if (!file)
        return;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(&unit->die, DW_AT_comp_dir, &attribute));
    frame->file = frame->path = file;
    if (!folder || !*folder)
        return;
    const char *source = dwarf_diename(&unit->body);
    if (g_str_has_prefix(file, folder) && file[strlen(folder)] == '/') {
        if (!source || !g_path_is_absolute(source))
            frame->file = file + strlen(folder) + 1;
    } else if (!g_path_is_absolute(file)) {
        frame->path = names_keep(names, g_build_filename(folder, file, NULL));
    }
}

static struct symbols_frame place_of_address(struct names *names, struct unit *unit,
                                             uint64_t address)
{
    struct symbols_frame frame = {0};
    /* libdw mixes the lines of discarded code with those of the code that is really there. */
    Dwarf_Line *row = address < unit->discarded_end ? NULL : dwarf_getsrc_die(&unit->die, address);
    int line;
    if (row && dwarf_lineno(row, &line) == 0) {
        frame.line = (unsigned)line;
        set_file(&frame, names, unit, dwarf_linesrc(row, NULL, NULL));
    }
    return frame;
}

static struct symbols_frame place_of_call(struct names *names, struct unit *unit,
                                          Dwarf_Die *inlined)
{
    struct symbols_frame frame = {0};
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &number) == 0)
        frame.line = (unsigned)number;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &number) == 0 &&
        dwarf_getsrcfiles(&unit->die, &files, NULL) == 0)
        set_file(&frame, names, unit, dwarf_filesrc(files, number, NULL, NULL));
    return frame;
}

/* ---- Frames ---- */

static bool find_inlined(Dwarf_Die *scope, uint64_t address, Dwarf_Die *inlined, int nesting)
{
    Dwarf_Die die;
    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) == 1) {
            *inlined = die;
            return true;
        }
        /* gcc gives some blocks no addresses, though the calls inside them have theirs. */
        bool has_code = dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges);
        if (tag == DW_TAG_lexical_block && nesting < MAX_NESTING &&
            (!has_code || dwarf_haspc(&die, address) == 1) &&
            find_inlined(&die, address, inlined, nesting + 1))
            return true;
    }
    return false;
}

static Dwarf_Word number_in(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
    return number;
}

/* gcc can split a function and inline one part into the other, as a call at the function's name. */
static bool is_part_of(Dwarf_Die *inlined, Dwarf_Die *caller)
{
    return number_in(inlined, DW_AT_call_line) == number_in(caller, DW_AT_decl_line) &&
           number_in(inlined, DW_AT_call_column) == number_in(caller, DW_AT_decl_column) &&
           g_strcmp0(dwarf_diename(inlined), dwarf_diename(caller)) == 0;
}

static bool has_namespaces(struct unit *unit)
{
    int language = dwarf_srclang(&unit->body);
    return language != DW_LANG_C89 && language != DW_LANG_C && language != DW_LANG_C99 &&
           language != DW_LANG_C11;
}

void debug_info_frames(struct debug_info *info, uint64_t address, GArray *frames)
{
    struct unit *unit = unit_at(info, address);
    if (!unit)
        return;
    Dwarf_Die *function = find_function(unit, address);
    struct symbols_frame frame = place_of_address(info->names, unit, address);
    if (!function) {
        g_array_append_val(frames, frame);
        return;
    }

    Dwarf_Die calls[MAX_NESTING] = {*function};
    size_t depth = 1;
    while (depth < MAX_NESTING && find_inlined(&calls[depth - 1], address, &calls[depth], 0))
        depth++;
    while (depth-- > 0) {
        if (depth > 0 && is_part_of(&calls[depth], &calls[depth - 1]))
            continue;
        frame.function = function_name(info->function_names, &calls[depth], has_namespaces(unit));
        frame.inlined = depth > 0;
        g_array_append_val(frames, frame);
        frame = place_of_call(info->names, unit, &calls[depth]);
    }
}
