#include "jvm/requests.h"

#include "jvm/java_stacks.h"

/* A woken waiter that finds the lock taken again parks again: that is still the same wait. */
static uint64_t resumed_since_ns(struct java_thread *self, jthread current, jobject blocker,
                                 uint64_t lock)
{
    bool may_be_same = self->request.lock == lock && self->request.first &&
                       self->request.java_id == threads_java_id(self->jni, current);
    self->request.lock = 0;
    return may_be_same && java_locks_first_request(self->jni, blocker) == self->request.first
               ? self->request.since_ns
               : 0;
}

void requests_note_woken(struct java_thread *self, jthread current, jobject blocker,
                         const struct log_activity *wait)
{
    self->request.java_id = threads_java_id(self->jni, current);
    self->request.lock = wait->lock;
    self->request.since_ns = wait->since_ns;
    self->request.first = java_locks_first_request(self->jni, blocker);
}

struct log_activity requests_describe(struct thread *thread, struct java_thread *self,
                                      jthread current, jobject blocker, struct java_lock lock)
{
    uint64_t now_ns = run_now_ns();
    uint64_t since_ns = resumed_since_ns(self, current, blocker, lock.key);
    struct java_stack stack = java_stacks_take(self->jni, thread, current, NULL);
    return (struct log_activity){.call = lock.call,
                                 .flags = (stack.traits & STACK_READS ? LOG_READ : 0) |
                                          (stack.traits & STACK_PINNED ? LOG_CARRIER : 0) |
                                          (stack.traits & STACK_TRIES ? LOG_TIMED : 0),
                                 .stack = stack.id,
                                 .since_ns = since_ns ? since_ns : now_ns,
                                 .lock = lock.key,
                                 .origin = lock.origin};
}
