#include "record/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "host/maps.h"
#include "host/memory.h"
#include "host/real.h"
#include "host/settings.h"
#include "host/sys.h"
#include "stack/decode.h"
#include "stack/rules.h"

enum stage { UNSTARTED, STARTING, STARTED, FAILED };

extern const char is_our_tool __asm__(LOG_TOOL_SYMBOL) __attribute__((weak));

/* What a forked child inherits. */
static struct {
    uint32_t stage;
    uint32_t pid;
    bool lacks_lifelines;
    const char *unwinder_note;
    char command[sizeof space.process->command];
    char executable[LOG_MAX_TEXT];
} program;

static WIPED struct {
    uint32_t stage;
    const char *notes[2];
} process;

static bool malloc_is_libcs(void)
{
    struct dl_find_object allocator, libc;
    return _dl_find_object((void *)malloc, &allocator) == 0 &&
           _dl_find_object((void *)gnu_get_libc_version, &libc) == 0 &&
           allocator.dlfo_link_map == libc.dlfo_link_map;
}

static void name_program(void)
{
    const char *command = program_invocation_name ? program_invocation_name : "";
    memcpy(program.command, command, strnlen(command, sizeof program.command - 1));
    struct mapping mapping;
    /* With no interpreter, the loader itself was run, and /proc/self/exe is the loader. */
    if (getauxval(AT_BASE))
        SYS(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program.executable, LOG_MAX_TEXT - 1);
    else
        maps_find((uintptr_t)_r_debug.r_map->l_ld, &mapping, program.executable, LOG_MAX_TEXT);
    const char *as_run = (const char *)getauxval(AT_EXECFN);
    if (!*program.executable && as_run)
        memcpy(program.executable, as_run, strnlen(as_run, LOG_MAX_TEXT - 1));
}

static bool start_program(void)
{
    if (&is_our_tool || getauxval(AT_SECURE))
        return false;
    settings_read();
    if (!run_open())
        return false;
    if (memory_start() < 0) {
        sys_say("cannot follow forks without MADV_WIPEONFORK; running unprofiled");
        return false;
    }
    settings_complain(&run.header->complaints);
    space_open();
    name_program();
    thread_watch_endings();
    /* Other libraries' constructors run before ours and deserve whole stacks. But this first call
     * may come from inside an allocator that locks, and loading allocates. */
    if (malloc_is_libcs())
        decode_load();
    return true;
}

static void find_lifelines(void)
{
    void *list = NULL;
    size_t size;
    long result = SYS(SYS_get_robust_list, 0, &list, &size);
    /* The child of a bare clone has no list. Where asking is forbidden, having one is not. */
    if (result != -EPERM)
        program.lacks_lifelines = !list;
}

static bool start_process(void)
{
    struct piece piece = space_take(LOG_PAGE);
    struct log_process *own = piece.start;
    if (!own) {
        if (FETCH_ADD(run.header->lost_processes, 1) == 0 && LOAD(run.header->size) == LOG_PAGE)
            sys_say("cannot record: there is no room for the log; running unprofiled");
        return false;
    }
    bool forked = program.pid;
    long pid = SYS(SYS_getpid);
    find_lifelines();
    own->pid = pid > 0 ? pid : 0;
    own->parent_pid = forked ? program.pid : SYS(SYS_getppid);
    own->flags = (settings.trace ? LOG_PROCESS_TRACE : 0) | (forked ? LOG_PROCESS_FORKED : 0) |
                 (sys_sealed ? LOG_PROCESS_SECCOMP : 0) |
                 (program.lacks_lifelines ? LOG_PROCESS_NO_LIFELINES : 0);
    own->started_ns = run_now_ns();
    own->min_block_ns = settings.min_block_ns;
    memcpy(own->command, program.command, sizeof own->command);
    memcpy(own->executable, program.executable, sizeof own->executable);
    space.process_offset = piece.offset;
    space.process = own;
    space_publish(piece, LOG_CHUNK_PROCESS, LOG_PAGE, 0, 0);
    process.notes[0] = program.unwinder_note;
    process.notes[1] = rules_after_fork();
    return true;
}

static enum process_readiness run_once(uint32_t *stage, bool (*start)(void))
{
    if (OBSERVE(*stage) == UNSTARTED && REPLACE(*stage, UNSTARTED, STARTING))
        PUBLISH(*stage, start() ? STARTED : FAILED);
    enum stage reached = OBSERVE(*stage);
    return reached == STARTED ? PROCESS_READY : reached == FAILED ? PROCESS_NEVER : PROCESS_NOT_YET;
}

enum process_readiness process_start(void)
{
    if (OBSERVE(program.stage) == UNSTARTED) {
        if (!environ) /* libc itself has not started */
            return PROCESS_NOT_YET;
        real_resolve_all();
    }
    enum process_readiness readiness = run_once(&program.stage, start_program);
    return readiness == PROCESS_READY ? run_once(&process.stage, start_process) : readiness;
}

bool process_has_lifelines(void)
{
    return !program.lacks_lifelines;
}

void process_add_blind_spot(struct thread *thread, const char *sentence)
{
    uint8_t *at = log_begin(&thread->writer, LOG_BLIND_SPOT);
    if (at)
        log_commit(&thread->writer, log_put_text(at, sentence));
}

void process_add_notes(struct thread *thread)
{
    if (LOAD(program.pid) != space.process->pid)
        STORE(program.pid, space.process->pid);
    for (size_t i = 0; i < COUNT_OF(process.notes); i++) {
        const char *note = LOAD(process.notes[i]);
        if (note && REPLACE(process.notes[i], note, NULL))
            process_add_blind_spot(thread, note);
    }
}

bool process_is_own(void)
{
    long pid = space.process ? SYS(SYS_getpid) : 0;
    return space.process && (pid < 0 || pid == space.process->pid);
}

void process_set_state(enum log_process_state state)
{
    if (!process_is_own())
        return;
    if (LOAD(program.stage) == STARTED)
        STORE(space.process->ended_ns, state == LOG_PROCESS_STARTED ? 0 : run_now_ns());
    PUBLISH(space.process->state, state);
}

bool process_runs_as(uint32_t user)
{
    return SYS(SYS_geteuid) == user;
}

static void prepare(bool for_filter)
{
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    space_prepare_for_confinement(for_filter);
    if (for_filter)
        memory_stock_up();
    thread_leave(thread);
}

void process_confine(void)
{
    prepare(false);
}

bool process_seal(void)
{
    if (LOAD(sys_sealed))
        return false;
    prepare(true);
    space_flag(LOG_PROCESS_SECCOMP);
    sys_seal();
    return true;
}

void process_unseal(void)
{
    STORE(sys_sealed, false);
    if (space.process)
        FETCH_AND(space.process->flags, ~LOG_PROCESS_SECCOMP);
}

void process_stop(void)
{
    space_flag(LOG_PROCESS_STOPPED);
    STORE(program.stage, FAILED);
    thread_stop_recording();
}

static void note_exit(int status, void *unused)
{
    (void)status, (void)unused;
    process_set_state(LOG_PROCESS_EXITED);
}

static void note_quick_exit(void)
{
    process_set_state(LOG_PROCESS_EXITED);
}

__attribute__((constructor)) static void start_with_program(void)
{
    real_resolve_all();
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    int host_errno = errno;
    program.unwinder_note = decode_load();
    if (program.unwinder_note)
        process_add_blind_spot(thread, program.unwinder_note);
    /* Registered before the loader's own handler, so it runs after every destructor. */
    on_exit(note_exit, NULL);
    at_quick_exit(note_quick_exit);
    errno = host_errno;
    thread_leave(thread);
}
