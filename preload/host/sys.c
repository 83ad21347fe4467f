#include "host/sys.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <time.h>
#include <unistd.h>

enum { SEAL_GRACE_NS = 20 * 1000 * 1000 };

bool sys_sealed;

void sys_sleep(uint64_t duration_ns)
{
    struct timespec duration = {duration_ns / 1000000000, duration_ns % 1000000000};
    SYS(SYS_nanosleep, &duration);
}

void sys_seal(void)
{
    if (!REPLACE(sys_sealed, false, true) || __libc_single_threaded)
        return;
    /* The filter may cover other threads, which may be halfway through calls of ours. */
    struct timespec grace = {.tv_nsec = SEAL_GRACE_NS};
    SYS_FINISH(SYS_nanosleep, &grace);
}

void sys_read_file(const char *path, char *text, size_t size)
{
    memset(text, 0, size);
    long fd = SYS(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    SYS(SYS_read, fd, text, size - 1);
    SYS_FINISH(SYS_close, fd);
}

struct signal_mask sys_block_signals(void)
{
    uint64_t all = UINT64_MAX;
    struct signal_mask mask = {0};
    mask.changed = SYS(SYS_rt_sigprocmask, SIG_SETMASK, &all, &mask.host, sizeof all) == 0;
    return mask;
}

void sys_restore_signals(struct signal_mask mask)
{
    if (mask.changed)
        SYS_FINISH(SYS_rt_sigprocmask, SIG_SETMASK, &mask.host, NULL, sizeof mask.host);
}

bool sys_signal_stack_has(uintptr_t address)
{
    stack_t stack = {0};
    SYS(SYS_sigaltstack, NULL, &stack);
    return stack.ss_flags & SS_ONSTACK && address - (uintptr_t)stack.ss_sp < stack.ss_size;
}

void sys_say(const char *format, ...)
{
    char line[1024] = "lockprof: ";
    size_t size = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + size, sizeof line - size, format, arguments);
    va_end(arguments);
    for (; line[size]; size++) {
        if ((unsigned char)line[size] < ' ' || line[size] == '\x7f')
            line[size] = '?';
    }
    line[size++] = '\n';

    /* A closed pipe or a file size limit raises a signal, which is ours to swallow. */
    struct signal_mask mask = sys_block_signals();
    long written = SYS(SYS_write, STDERR_FILENO, line, size);
    if (written == -EPIPE || written == -EFBIG) {
        uint64_t raised = UINT64_C(1) << ((written == -EPIPE ? SIGPIPE : SIGXFSZ) - 1);
        struct timespec at_once = {0};
        SYS(SYS_rt_sigtimedwait, &raised, NULL, &at_once, sizeof raised);
    }
    sys_restore_signals(mask);
}
