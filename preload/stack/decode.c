#include "stack/decode.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "arch/frames.h"
#include "arch/unwinder.h"
#include "host/sanitizer.h"

__thread bool decode_is_running;

static struct unwinder {
    __typeof__(unw_create_addr_space) *create_addr_space;
    __typeof__(unw_set_caching_policy) *set_caching_policy;
    __typeof__(unw_init_remote) *init_remote;
    __typeof__(unw_step) *step;
    __typeof__(unw_get_reg) *get_reg;
    int (*dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *,
                                     unw_proc_info_t *, int, void *);
    unw_addr_space_t space;
} unwinder;

/* Every register and stack word that libunwind reads is a made-up value: a tag in the top byte, and
 * room below for whatever it adds. What comes out then tells how it was computed. */
enum { TAG_SHIFT = 56, MAX_LOADS = 32 };
enum { TAG_SP = 1, TAG_FP, TAG_OTHER, TAG_FIRST_LOAD };

struct decoding {
    uintptr_t pc;
    struct dl_find_object module;
    struct dl_find_object piece; /* of any module, where the last read was */
    bool has_table_entry;
    size_t load_count;
    unw_word_t loaded_from[MAX_LOADS];
    struct rule rule;
};

static unw_word_t made_up(unsigned tag)
{
    return (unw_word_t)tag << TAG_SHIFT | UINT64_C(1) << (TAG_SHIFT - 1);
}

static unsigned tag_of(unw_word_t value)
{
    return value >> TAG_SHIFT;
}

static int64_t offset_of(unw_word_t value)
{
    return (int64_t)(value - made_up(tag_of(value)));
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int write, void *argument)
{
    (void)space, (void)write;
    struct decoding *decoding = argument;
    *value = number == UNW_REG_IP         ? decoding->pc
             : number == UNW_REG_SP       ? made_up(TAG_SP)
             : number == ARCH_UNWINDER_FP ? made_up(TAG_FP)
                                          : made_up(TAG_OTHER);
    return 0;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *argument)
{
    (void)space, (void)write;
    struct decoding *decoding = argument;
    if (tag_of(address)) {
        if (decoding->load_count == MAX_LOADS)
            return -UNW_EINVAL;
        decoding->loaded_from[decoding->load_count] = address;
        *value = made_up(TAG_FIRST_LOAD + decoding->load_count++);
        return 0;
    }
    /* Outside the module lies only the pointer to a personality routine, which is of no use here.
     * In a program that is mapped in pieces, the tables may be in another piece than the code. */
    struct dl_find_object *piece = &decoding->piece;
    bool inside =
        (address >= (uintptr_t)piece->dlfo_map_start && address < (uintptr_t)piece->dlfo_map_end) ||
        _dl_find_object((void *)address, piece) == 0;
    *value = inside ? *(const unw_word_t *)address : 0;
    return 0;
}

/* The start of .eh_frame_hdr, in the one encoding that linkers write. */
struct table_header {
    uint8_t version, frames_encoding, count_encoding, table_encoding;
    int32_t frames;
    uint32_t count;
};
enum { ENCODING_FOUR_BYTES = 0x03, ENCODING_SIZE_MASK = 0x07, ENCODING_TABLE = 0x3b };

static int find_procedure(unw_addr_space_t space, unw_word_t pc, unw_proc_info_t *procedure,
                          int need_rules, void *argument)
{
    struct decoding *decoding = argument;
    const struct table_header *header = decoding->module.dlfo_eh_frame;
    if (!header || header->version != 1 || header->table_encoding != ENCODING_TABLE ||
        header->count_encoding != ENCODING_FOUR_BYTES ||
        (header->frames_encoding & ENCODING_SIZE_MASK) != ENCODING_FOUR_BYTES)
        return -UNW_EINVAL;
    unw_dyn_info_t table = {
        .start_ip = pc,
        .end_ip = pc + 1,
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .u.rti = {.segbase = (uintptr_t)header,
                  .table_data = (uintptr_t)(header + 1),
                  .table_len = header->count * 2 * sizeof(int32_t) / sizeof(unw_word_t)}};
    /* Not UNW_ENOINFO, on which libunwind would start to guess. */
    if (unwinder.dwarf_search_unwind_table(space, pc, &table, procedure, need_rules, argument) < 0)
        return -UNW_EINVAL;
    decoding->has_table_entry = true;
    return 0;
}

static void put_procedure(unw_addr_space_t space, unw_proc_info_t *procedure, void *argument)
{
    (void)space, (void)procedure, (void)argument;
}

static int find_no_generated_code(unw_addr_space_t space, unw_word_t *list, void *argument)
{
    (void)space, (void)list, (void)argument;
    return -UNW_ENOINFO;
}

/* The address that `value` was loaded from, or 0 if it is anything but a plain load. */
static unw_word_t source_of(const struct decoding *decoding, unw_word_t value)
{
    size_t load = tag_of(value) - (size_t)TAG_FIRST_LOAD;
    return load < decoding->load_count && !offset_of(value) ? decoding->loaded_from[load] : 0;
}

/* Puts `slot` as an offset from the caller's sp if it can, else from the rule's base. */
static bool locate(unw_word_t slot, unw_word_t sp, unsigned base, int64_t *offset, bool *from_base)
{
    *from_base = tag_of(slot) != tag_of(sp);
    *offset = *from_base ? offset_of(slot) : (int64_t)(slot - sp);
    return !*from_base || tag_of(slot) == base;
}

static struct rule rule_from(const struct decoding *decoding, unw_word_t sp, unw_word_t pc,
                             unw_word_t fp)
{
    unw_word_t sp_slot = source_of(decoding, sp), anchor = sp_slot ? sp_slot : sp;
    unsigned base = tag_of(anchor);
    int64_t sp_offset = offset_of(anchor), pc_offset, fp_offset = 0;
    bool saves_fp = fp != made_up(TAG_FP), pc_from_base, fp_from_base = false;
    if ((base != TAG_SP && base != TAG_FP) ||
        !locate(source_of(decoding, pc), sp, base, &pc_offset, &pc_from_base) ||
        (saves_fp && !locate(source_of(decoding, fp), sp, base, &fp_offset, &fp_from_base)))
        return (struct rule){0};

    struct rule rule = {sp_offset, fp_offset, pc_offset / (int)sizeof(uintptr_t), RULE_STEPS};
    if (rule.sp_offset != sp_offset || rule.fp_offset != fp_offset ||
        rule.pc_words * (int)sizeof(uintptr_t) != pc_offset)
        return (struct rule){0};
    rule.flags |= (base == TAG_FP ? RULE_FROM_FP : 0) | (sp_slot ? RULE_INDIRECT : 0) |
                  (saves_fp ? RULE_SAVES_FP : 0) | (fp_from_base ? RULE_FP_FROM_BASE : 0);
    /* Only a signal's frame keeps the caller's sp and pc side by side. */
    rule.flags |= pc_from_base ? RULE_PC_FROM_BASE | RULE_SIGNAL : 0;
    return rule;
}

static void decode(void *argument)
{
    struct decoding *decoding = argument;
    unw_cursor_t cursor;
    unw_word_t sp, pc, fp;
    if (_dl_find_object((void *)decoding->pc, &decoding->module) == 0 &&
        unwinder.init_remote(&cursor, unwinder.space, decoding) == 0 &&
        unwinder.step(&cursor) > 0 && decoding->has_table_entry &&
        unwinder.get_reg(&cursor, UNW_REG_SP, &sp) == 0 &&
        unwinder.get_reg(&cursor, UNW_REG_IP, &pc) == 0 &&
        unwinder.get_reg(&cursor, ARCH_UNWINDER_FP, &fp) == 0)
        decoding->rule = rule_from(decoding, sp, pc, fp);
}

struct rule decode_rule(uintptr_t return_address)
{
    /* libunwind takes some 6 KB of stack, which the host's thread may not have. */
    static char stack[128 << 10] __attribute__((aligned(16)));
    static struct decoding decoding;
    /* A call may be its function's last instruction. */
    decoding = (struct decoding){.pc = return_address - 1};
    int host_errno = errno;
    sanitizer_look_away();
    decode_is_running = true;
    arch_call_on_stack(&decoding, decode, stack + sizeof stack);
    decode_is_running = false;
    sanitizer_look_again();
    errno = host_errno;
    return decoding.rule;
}

static unw_addr_space_t create_space(void)
{
    static unw_accessors_t accessors = {.find_proc_info = find_procedure,
                                        .put_unwind_info = put_procedure,
                                        .get_dyn_info_list_addr = find_no_generated_code,
                                        .access_mem = access_memory,
                                        .access_reg = access_register};
    decode_is_running = true;
    unw_addr_space_t space = unwinder.create_addr_space(&accessors, 0);
    /* Its cache would outlive dlclose. This call also makes it set itself up. */
    if (space)
        unwinder.set_caching_policy(space, UNW_CACHE_NONE);
    decode_is_running = false;
    return space;
}

#define FIND(library, name) (unwinder.name = dlsym(library, ARCH_UNWINDER_PREFIX #name))

const char *decode_load(void)
{
    if (decode_is_ready())
        return NULL;
    void *library = dlopen(ARCH_UNWINDER_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (library && FIND(library, create_addr_space) && FIND(library, set_caching_policy) &&
        FIND(library, init_remote) && FIND(library, step) && FIND(library, get_reg) &&
        FIND(library, dwarf_search_unwind_table))
        PUBLISH(unwinder.space, create_space());
    if (decode_is_ready())
        return NULL;
    dlerror(); /* so that the host does not find our error there */
    return "Stacks have one frame, because " ARCH_UNWINDER_LIBRARY " could not be loaded.";
}

bool decode_is_ready(void)
{
    return OBSERVE(unwinder.space);
}
