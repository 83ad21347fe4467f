#include "output/threads.h"

static bool touches_selected_lock(const struct thread *thread)
{
    for (uint32_t i = 0; i < thread->held_count; i++)
        if (thread->held[i].lock->selected)
            return true;
    return call_family(thread->activity.call) == FAMILY_LOCK && thread->activity.lock->selected;
}

static bool is_shown(const struct profile *profile, const struct thread *thread)
{
    if (!thread->selected || (profile->filters.lock && !touches_selected_lock(thread)))
        return false;
    if (thread->held_count > 0)
        return true;
    return thread->state == THREAD_ALIVE &&
           (thread->process->state != PROCESS_EXITED || thread->activity.call != CALL_NONE);
}

GPtrArray *threads_to_dump(const struct profile *profile, const struct process *process)
{
    GPtrArray *threads = g_ptr_array_new();
    EACH_POINTER (struct thread, thread, process->threads)
        if (is_shown(profile, thread))
            g_ptr_array_add(threads, thread);
    return threads;
}
