#include "profile/store.h"

const char *process_state_name(enum process_state state)
{
    static const char *const names[] = {
        [PROCESS_EXITED] = "exited", [PROCESS_RUNNING] = "running", [PROCESS_KILLED] = "killed"};
    return names[state];
}

struct process *profile_add_process(struct profile *profile, const struct run *run)
{
    struct process *process = profile_alloc(profile, sizeof *process);
    process->index = profile->processes->len;
    process->run = run;
    process->command = process->executable = profile_intern(profile, "");
    process->selected = true;
    process->threads = store_new_list(profile);
    process->modules = store_new_list(profile);
    g_ptr_array_add(profile->processes, process);
    return process;
}

struct thread *profile_add_thread(struct profile *profile, struct process *process)
{
    struct thread *thread = profile_alloc(profile, sizeof *thread);
    thread->index = profile->threads->len;
    thread->process = process;
    thread->name = profile_intern(profile, "");
    thread->selected = true;
    thread->created_at = thread->activity.stack = profile->no_stack;
    thread->slept_on = thread->woke = profile_alloc(profile, 0); /* empty, yet fit for arithmetic */
    g_ptr_array_add(profile->threads, thread);
    g_ptr_array_add(process->threads, thread);
    return thread;
}

enum call thread_wake_call(const struct thread *thread, uint64_t object)
{
    for (uint32_t i = 0; i < thread->woke_count; i++)
        if (thread->woke[i].object == object)
            return thread->woke[i].call;
    return CALL_NONE;
}
