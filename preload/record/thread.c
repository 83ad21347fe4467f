#include "record/thread.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/prctl.h>

#include "arch/versions.h"
#include "host/memory.h"
#include "host/real.h"
#include "host/sys.h"
#include "record/activity.h"
#include "record/burst.h"
#include "record/counter.h"
#include "record/held.h"
#include "record/process.h"
#include "record/spin.h"
#include "record/tally.h"

enum { ENDED_RING = 16, SEARCH_STEPS = 32, RETRY_NS = 100 * 1000 * 1000 };
_Static_assert(sizeof(pthread_mutex_t) <= sizeof(struct log_lifeline), "a lifeline is a mutex");

static struct thread unknown;
struct thread thread_busy;
__thread struct thread *thread_self = &unknown;
__thread struct thread *thread_own;
/* When a thread that found no room in the log asks again; 0 for any other. */
static __thread uint64_t retry_ns;

static pthread_key_t ending_key;
static bool has_ending_key;

static WIPED struct {
    struct thread *first;
    struct thread *searched; /* where the search for a dead one goes on */
    struct thread *ended[ENDED_RING];
    uint32_t ended_count;
    uint32_t last_id;
} threads;

struct thread *thread_first(void)
{
    return OBSERVE(threads.first);
}

bool thread_is_dead(const struct thread *thread)
{
    return OBSERVE(thread->slot->lifeline.word) & FUTEX_OWNER_DIED;
}

/* Past any sanitizer, which would take a lifeline for a lock of the host's. */
#define LIBC(name) REAL_VERSION(name, ARCH_OLDEST_VERSION)

static pthread_mutex_t *lifeline_of(struct thread *thread)
{
    return (pthread_mutex_t *)&thread->slot->lifeline;
}

static bool inherit(struct thread *thread)
{
    return thread && thread_is_dead(thread) &&
           LIBC(pthread_mutex_trylock)(lifeline_of(thread)) == EOWNERDEAD &&
           pthread_mutex_consistent(lifeline_of(thread)) == 0;
}

static struct thread *inherit_any(void)
{
    uint32_t count = LOAD(threads.ended_count);
    for (uint32_t age = 1; age <= ENDED_RING; age++) {
        struct thread *thread = OBSERVE(threads.ended[(count - age) % ENDED_RING]);
        if (inherit(thread))
            return thread;
    }
    struct thread *thread = OBSERVE(threads.searched);
    for (int step = 0; step < SEARCH_STEPS; step++) {
        thread = thread && thread->next ? thread->next : thread_first();
        PUBLISH(threads.searched, thread);
        if (inherit(thread))
            return thread;
    }
    return NULL;
}

static void log_end(struct thread *thread)
{
    struct log_slot *slot = thread->slot;
    struct held_list left = held_list(thread);
    uint8_t *at = log_begin(&thread->writer, LOG_THREAD_END);
    if (!at)
        return;
    at = log_put_all(at, LOG_FIELDS(slot->thread, slot->tid, slot->handle, slot->started_ns,
                                    slot->ended_ns ? slot->ended_ns : run_now_ns()));
    at = log_put_bytes(at, slot->name, strnlen(slot->name, sizeof slot->name));
    log_commit(&thread->writer, held_put_list(at, &left, false));
}

/* Moves what a dead thread left in its slot into records. Counters and tallies that the log has no
 * room for stay, so their totals stay right. */
static void retire(struct thread *thread)
{
    struct log_slot *slot = thread->slot;
    activity_drop(thread);
    burst_flush(thread);
    spin_flush(thread);
    if (!LOAD(space.nearly_full)) {
        counter_flush(thread);
        tally_flush(thread);
    }
    log_end(thread);
    log_switch_thread(&thread->writer, 0);
    held_clear(thread);
    if (thread->recent_order) {
        memset(slot->slept_on, 0, sizeof slot->slept_on);
        memset(slot->woke, 0, sizeof slot->woke);
    }
    if (thread->knows_orders)
        memset(thread->known_orders, 0, sizeof thread->known_orders);
    thread->failed_tries = thread->recent_order = 0;
    thread->knows_orders = thread->is_ending = false;
}

static void take_lifeline(struct thread *thread)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    LIBC(pthread_mutex_init)(lifeline_of(thread), &attributes);
    LIBC(pthread_mutex_lock)(lifeline_of(thread));
}

static struct thread *create(void)
{
    struct log_writer writer;
    if (!log_writer_open(&writer, HELD_FIRST_SIZE, COUNTER_FIRST_SIZE, TALLY_FIRST_SIZE)) {
        retry_ns = run_now_ns() + RETRY_NS;
        return NULL;
    }
    struct thread *thread = memory_take(sizeof *thread);
    if (!thread)
        return NULL;
    thread->writer = writer;
    thread->slot = writer.slot;
    held_start(thread);
    counter_start(thread);
    tally_start(thread);
    if (process_has_lifelines())
        take_lifeline(thread);
    log_writer_show(&thread->writer);
    do
        thread->next = thread_first();
    while (!REPLACE(threads.first, thread->next, thread));
    return thread;
}

static void introduce(struct thread *thread)
{
    struct log_slot *slot = thread->slot;
    slot->tid = process_has_lifelines() ? slot->lifeline.word & FUTEX_TID_MASK : SYS(SYS_gettid);
    slot->started_ns = run_now_ns();
    slot->ended_ns = 0;
    slot->name[0] = '\0';
    /* Before the name is read: thread_rename either finds this thread or has been seen. */
    PUBLISH(slot->handle, pthread_self());
    SYS(SYS_prctl, PR_GET_NAME, slot->name);
    log_switch_thread(&thread->writer, FETCH_ADD(threads.last_id, 1) + 1);
    bounds_start(&thread->stacks.bounds);
    REPLACE(space.process->pid, 0, slot->tid); /* where getpid could not be called */
    if (has_ending_key)
        pthread_setspecific(ending_key, thread);
}

static struct thread *find_or_create(void)
{
    retry_ns = 0;
    struct thread *thread = inherit_any();
    if (thread) {
        retire(thread);
        return thread;
    }
    /* A handler that forks must not come between laying out a slot and reading that back. */
    struct signal_mask mask = sys_block_signals();
    thread = create();
    sys_restore_signals(mask);
    return thread;
}

static struct thread *start_recording(void)
{
    struct thread *thread = retry_ns && run_now_ns() < retry_ns ? NULL : find_or_create();
    if (thread)
        introduce(thread);
    else
        FETCH_ADD(space.process->dropped_events, 1);
    return thread;
}

struct thread *thread_adopt(void)
{
    if (thread_self == &thread_busy)
        return NULL;
    thread_self = &thread_busy;
    thread_own = NULL;
    IN_ORDER();
    int host_errno = errno;
    enum process_readiness readiness = process_start();
    struct thread *thread = readiness == PROCESS_READY ? start_recording() : NULL;
    if (thread) {
        thread->entered_sp = arch_sp();
        process_add_notes(thread);
    }
    errno = host_errno;
    thread_own = thread;
    /* A thread that can never be recorded stays busy for good. */
    if (readiness == PROCESS_NOT_YET || (readiness == PROCESS_READY && retry_ns))
        thread_leave(&unknown);
    return thread;
}

/* The slot stays the thread's until the kernel cuts its lifeline. */
static void note_ending(void *value)
{
    struct thread *thread = thread_enter_known();
    if (!thread)
        return;
    if (!thread->is_ending) {
        /* Come back after the host's own destructors, which may still release locks. */
        thread->is_ending = true;
        activity_abandon(thread);
        pthread_setspecific(ending_key, value);
    } else {
        held_confirm_all(thread);
        PUBLISH(thread->slot->ended_ns, run_now_ns());
        PUBLISH(threads.ended[FETCH_ADD(threads.ended_count, 1) % ENDED_RING], thread);
    }
    thread_leave(thread);
}

void thread_watch_endings(void)
{
    has_ending_key = pthread_key_create(&ending_key, note_ending) == 0;
}

static bool rename_if_named(struct thread *thread, uint64_t handle, const char *name)
{
    struct log_slot *slot = thread->slot;
    if (!slot || OBSERVE(slot->handle) != handle || thread_is_dead(thread))
        return false;
    size_t size = strnlen(name, sizeof slot->name - 1);
    slot->name[size] = '\0';
    memcpy(slot->name, name, size);
    return true;
}

void thread_rename(uint64_t handle, const char *name)
{
    if (handle == pthread_self()) {
        rename_if_named(thread_self, handle, name);
        return;
    }
    for (struct thread *each = thread_first(); each && !rename_if_named(each, handle, name);)
        each = each->next;
}

/* A handler or a callback can jump within itself, below `frame` or on a higher stack. */
static bool jump_leaves(uintptr_t frame, uintptr_t sp)
{
    uintptr_t here = arch_sp();
    return sp < here || (here < frame ? frame <= sp : !sys_signal_stack_has(sp));
}

void thread_jump(uintptr_t sp)
{
    /* Only a signal handler can jump while the recorder runs. */
    if (thread_self == &thread_busy && thread_own && jump_leaves(thread_own->entered_sp, sp))
        thread_self = thread_own;
    uintptr_t call = (uintptr_t)thread_self->activity_frame;
    struct thread *thread = call && jump_leaves(call, sp) ? thread_enter_known() : NULL;
    if (thread) {
        activity_abandon(thread);
        thread_leave(thread);
    }
}

void thread_stop_recording(void)
{
    thread_self = &thread_busy;
    thread_own = NULL;
}
