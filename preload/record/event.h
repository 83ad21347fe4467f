/* Puts a finished wait or block in the log, as an event or as part of a tally. */
#pragma once

#include "host/settings.h"
#include "record/thread.h"

struct waker {
    uint64_t time_ns; /* 0 if nobody was seen */
    uint32_t thread, stack;
};

INLINE enum call_family event_family(enum call call)
{
#define CALL_FAMILY(constant, name, family) family,
    static const uint8_t FAMILIES[] = {LOG_CALLS(CALL_FAMILY)};
#undef CALL_FAMILY
    return FAMILIES[call];
}

INLINE bool event_is_long(uint64_t duration_ns)
{
    return duration_ns >= settings.min_block_ns || settings.trace;
}

void event_wait(struct thread *thread, const struct log_activity *wait, uint64_t end_ns);
void event_block(struct thread *thread, const struct log_activity *block, uint64_t end_ns,
                 const struct waker *waker);
/* A long block under locks of a runtime's too, which are not in the thread's list. */
void event_block_under(struct thread *thread, const struct log_activity *block, uint64_t end_ns,
                       const struct waker *waker, struct held *others, size_t other_count);
