#include "record/offspring.h"

#include <fcntl.h>
#include <stdio.h>

#include "host/memory.h"
#include "host/sys.h"
#include "record/process.h"

struct creation offspring_begin_thread(struct caller caller)
{
    struct creation creation = {.thread = thread_enter_for(caller)};
    if (creation.thread) {
        creation.stack = thread_stack(creation.thread, caller);
        creation.time_ns = run_now_ns();
        thread_leave(creation.thread);
    }
    return creation;
}

void offspring_end_thread(struct creation creation, const pthread_t *handle)
{
    struct thread *thread = creation.thread;
    if (!thread || !thread_reenter(thread))
        return;
    /* The new thread may have unmapped the place where its handle was put. */
    struct span own = thread->stacks.bounds.own;
    if ((uintptr_t)handle - own.start < own.end - own.start ||
        memory_is_readable(handle, sizeof *handle, true))
        log_write_timed(&thread->writer, LOG_THREAD_CREATE, creation.time_ns,
                        LOG_FIELDS(*handle, creation.stack));
    thread_finish(thread);
}

uint64_t offspring_begin_spawn(void)
{
    struct thread *thread = thread_enter();
    if (!thread)
        return 0;
    uint64_t now_ns = run_now_ns();
    thread_leave(thread);
    return now_ns;
}

void offspring_spawned(uint64_t time_ns, long pid, const char *path)
{
    struct thread *thread = time_ns ? thread_enter() : NULL;
    if (!thread)
        return;
    uint8_t *at = log_begin(&thread->writer, LOG_SPAWN);
    if (at) {
        at =
            log_put(log_put_time(&thread->writer, at, time_ns), pid > 0 ? pid : space.process->pid);
        log_commit(&thread->writer, log_put_text(at, path));
    }
    thread_leave(thread);
}

void offspring_begin_exec(int fd, const char *path)
{
    uint64_t time_ns = offspring_begin_spawn();
    if (!time_ns)
        return;
    char link[48], target[256] = "?";
    if (!memory_is_readable(path, 1, true)) {
        path = target;
    } else if (!*path) {
        snprintf(link, sizeof link, "/proc/thread-self/fd/%d", fd);
        SYS(SYS_readlinkat, AT_FDCWD, link, target, sizeof target - 1);
        path = target;
    }
    offspring_spawned(time_ns, SYS(SYS_getpid), path);
    process_set_state(LOG_PROCESS_EXECED);
}

void offspring_fail_exec(void)
{
    process_set_state(LOG_PROCESS_STARTED);
    offspring_spawned(offspring_begin_spawn(), SYS(SYS_getpid), "");
}

void offspring_ended(long pid, int status)
{
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    log_write_timed(&thread->writer, LOG_CHILD_END, run_now_ns(),
                    LOG_FIELDS(pid, (unsigned)status));
    thread_leave(thread);
}
