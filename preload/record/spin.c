#include "record/spin.h"

/* Most attempts are only counted, and a row that is over this soon is an ordinary retry. */
enum { ATTEMPTS_PER_LOOK = 64, LEAST_SPAN_NS = 1000 * 1000 };

void spin_flush(struct thread *thread)
{
    struct log_spin *spin = &thread->slot->spin;
    if (!spin->span_ns)
        return;
    log_write_timed(&thread->writer, LOG_SPIN, spin->start_ns,
                    LOG_FIELDS(spin->span_ns, spin->lock, spin->origin, spin->call, spin->stack,
                               spin->attempts));
    STORE(spin->span_ns, 0);
    IN_ORDER();
}

static void look(struct thread *thread, struct lock_name name, enum call call, struct caller caller)
{
    struct log_spin *spin = &thread->slot->spin;
    uint64_t now_ns = run_now_ns();
    if (thread->failed_tries == ATTEMPTS_PER_LOOK)
        thread->spin_start_ns = now_ns;
    uint64_t span_ns = run_elapsed_ns(thread->spin_start_ns, now_ns);
    if (span_ns < LEAST_SPAN_NS)
        return;
    if (spin->start_ns != thread->spin_start_ns) {
        spin_flush(thread);
        struct lock lock = name.address ? locks_find(name) : (struct lock){0};
        uint32_t stack = thread_stack(thread, caller);
        *spin = (struct log_spin){thread->spin_start_ns, 0, lock.key, lock.origin, call, stack, 0};
    }
    spin->attempts = thread->failed_tries - ATTEMPTS_PER_LOOK;
    PUBLISH(spin->span_ns, span_ns);
}

void spin_count_try(struct lock_name name, enum call call, struct caller caller)
{
    struct thread *thread = thread_enter_for(caller);
    if (!thread)
        return;
    if (thread->tried_lock != name.address) {
        thread->tried_lock = name.address;
        thread->failed_tries = 0;
    }
    if (++thread->failed_tries % ATTEMPTS_PER_LOOK == 0)
        look(thread, name, call, caller);
    thread_leave(thread);
}

/* A yield between tries of a lock belongs to that lock's row. */
void spin_count_yield(struct caller caller)
{
    if (!thread_self->failed_tries || !thread_self->tried_lock)
        spin_count_try((struct lock_name){0}, CALL_SCHED_YIELD, caller);
}
