#include "host/filter.h"

#include <linux/seccomp.h>
#include <string.h>

#include "host/sys.h"

extern HIDDEN const uint16_t __start_system_calls[], __stop_system_calls[];

/* What the filter's accumulator holds when it comes to an instruction. */
enum content { UNREACHED, NUMBER, ARCHITECTURE, UNKNOWN };

static void reach(uint8_t *instruction, enum content content)
{
    *instruction = *instruction == UNREACHED || *instruction == content ? content : UNKNOWN;
}

static bool is_true(const struct sock_filter *jump, uint32_t value)
{
    return BPF_OP(jump->code) == BPF_JEQ   ? value == jump->k
           : BPF_OP(jump->code) == BPF_JGT ? value > jump->k
           : BPF_OP(jump->code) == BPF_JGE ? value >= jump->k
                                           : value & jump->k;
}

/* A test of anything but the call's number, such as an argument, can go either way. */
static void follow_jump(const struct sock_filter *jump, uint8_t *next, enum content content,
                        uint32_t number)
{
    if (BPF_OP(jump->code) == BPF_JA) {
        reach(next + jump->k, content);
        return;
    }
    bool known = content != UNKNOWN && BPF_SRC(jump->code) == BPF_K;
    bool taken = is_true(jump, content == NUMBER ? number : ARCH_AUDIT);
    if (!known || taken)
        reach(next + jump->jt, content);
    if (!known || !taken)
        reach(next + jump->jf, content);
}

static enum content content_after(const struct sock_filter *instruction)
{
    if (instruction->code != (BPF_LD | BPF_W | BPF_ABS))
        return UNKNOWN;
    return instruction->k == offsetof(struct seccomp_data, nr)     ? NUMBER
           : instruction->k == offsetof(struct seccomp_data, arch) ? ARCHITECTURE
                                                                   : UNKNOWN;
}

static bool is_deadly(const struct sock_filter *verdict)
{
    uint32_t action = verdict->k & SECCOMP_RET_ACTION_FULL;
    return BPF_RVAL(verdict->code) != BPF_K || action == SECCOMP_RET_KILL_PROCESS ||
           action == SECCOMP_RET_KILL_THREAD || action == SECCOMP_RET_TRAP;
}

/* Jumps only go forward and stay inside the filter, so one pass visits every path. */
static bool may_kill_for(const struct sock_fprog *filter, uint32_t number)
{
    uint8_t contents[filter->len + 1];
    memset(contents, UNREACHED, sizeof contents);
    contents[0] = UNKNOWN;
    for (size_t i = 0; i < filter->len; i++) {
        const struct sock_filter *instruction = &filter->filter[i];
        if (contents[i] == UNREACHED)
            continue;
        if (BPF_CLASS(instruction->code) == BPF_JMP)
            follow_jump(instruction, &contents[i + 1], contents[i], number);
        else if (BPF_CLASS(instruction->code) != BPF_RET)
            reach(&contents[i + 1], content_after(instruction));
        else if (is_deadly(instruction))
            return true;
    }
    return false;
}

bool filter_may_kill(const struct sock_fprog *filter)
{
    for (const uint16_t *number = __start_system_calls; number < __stop_system_calls; number++) {
        if (may_kill_for(filter, *number))
            return true;
    }
    return false;
}
