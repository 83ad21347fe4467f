#include "stack/walk.h"

#include "stack/rules.h"

extern HIDDEN const char __ehdr_start[], __etext[];

struct cursor {
    struct walk *walk;
    struct bounds *bounds;
    struct span *span;
    uintptr_t origin, pc, sp, fp;
    uintptr_t fp_slot; /* where `fp` is to be read, if a rule comes to need it; else 0 */
    bool fp_is_first;
    uintptr_t stopped_pc; /* by the last signal passed, or 0 */
};

INLINE bool read_word(struct cursor *cursor, uintptr_t address, uintptr_t *value)
{
    struct span *span = cursor->span;
    if (UNLIKELY(address % sizeof *value) ||
        (UNLIKELY(address - span->start >= span->end - span->start) &&
         !bounds_extend(span, address)))
        return false;
    *value = *(const uintptr_t *)address;

    struct walk *walk = cursor->walk;
    uint64_t distance = (address - cursor->origin) / sizeof *value;
    if (walk->read_count >= WALK_MAX_READS || distance >> (64 - ARCH_ADDRESS_BITS) ||
        *value >> ARCH_ADDRESS_BITS)
        walk->read_count = WALK_MAX_READS + 1;
    else
        walk->reads[walk->read_count++] = distance << ARCH_ADDRESS_BITS | *value;
    return true;
}

/* Most code uses the register for other things, so it counts as read only when a rule uses it. */
INLINE bool load_fp(struct cursor *cursor)
{
    cursor->walk->used_first_fp |= cursor->fp_is_first;
    uintptr_t slot = cursor->fp_slot;
    cursor->fp_slot = 0;
    return !slot || read_word(cursor, slot, &cursor->fp);
}

/* The interrupted code may be on another stack. */
static bool leave_signal_frame(struct cursor *cursor)
{
    if (!load_fp(cursor))
        return false;
    cursor->stopped_pc = ++cursor->pc; /* as if it were a return address */
    cursor->walk->read_count = WALK_MAX_READS + 1;
    cursor->span = bounds_around(cursor->bounds, cursor->sp);
    return true;
}

INLINE bool step(struct cursor *cursor, struct rule rule)
{
    if (!(rule.flags & RULE_STEPS) || (rule.flags & RULE_FROM_FP && !load_fp(cursor)))
        return false;
    uintptr_t base = rule.flags & RULE_FROM_FP ? cursor->fp : cursor->sp;
    uintptr_t sp = base + rule.sp_offset;
    if (UNLIKELY(rule.flags & RULE_INDIRECT) && !read_word(cursor, sp, &sp))
        return false;
    if (UNLIKELY(sp <= cursor->sp) && !(rule.flags & RULE_SIGNAL))
        return false;
    uintptr_t pc_slot =
        (rule.flags & RULE_PC_FROM_BASE ? base : sp) + rule.pc_words * (intptr_t)sizeof(uintptr_t);
    if (!read_word(cursor, pc_slot, &cursor->pc) || !cursor->pc)
        return false;
    if (rule.flags & RULE_SAVES_FP) {
        cursor->fp_slot = (rule.flags & RULE_FP_FROM_BASE ? base : sp) + rule.fp_offset;
        cursor->fp_is_first = false;
    }
    cursor->sp = sp;
    return LIKELY(!(rule.flags & RULE_SIGNAL)) || leave_signal_frame(cursor);
}

void walk_stack(struct walk *walk, struct bounds *bounds, struct caller caller, unsigned limit)
{
    uintptr_t origin = (uintptr_t)caller.return_slot;
    struct cursor cursor = {.walk = walk,
                            .bounds = bounds,
                            .span = bounds_around(bounds, origin),
                            .origin = origin,
                            .pc = *caller.return_slot,
                            .sp = arch_caller_sp(caller),
                            .fp = caller.fp,
                            .fp_is_first = true};
    walk->count = walk->read_count = 0;
    walk->used_first_fp = false;
    walk->signal_stopped = WALK_NO_SHIM;
    struct signal_mask mask = {0};
    for (unsigned steps = 0; steps < 2 * LOG_MAX_FRAMES; steps++) {
        if (cursor.pc < (uintptr_t)__ehdr_start || cursor.pc > (uintptr_t)__etext)
            walk->frames[walk->count++] = cursor.pc;
        else if (cursor.stopped_pc && walk->signal_stopped != WALK_SHIM)
            walk->signal_stopped = cursor.pc == cursor.stopped_pc ? WALK_SHIM : WALK_SHIMS_CALLEE;
        if (walk->count == limit)
            break;
        struct rule rule;
        if (!rules_find(cursor.pc, &rule, &mask)) {
            walk->read_count = WALK_MAX_READS + 1;
            break;
        }
        if (!step(&cursor, rule))
            break;
    }
    sys_restore_signals(mask);
}
