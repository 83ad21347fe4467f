/* What a thread holds, is blocked in, and has lately slept on or woken. */
#pragma once

#include "load/loader.h"

void thread_state_from_slot(struct process_loader *loader, struct thread *thread,
                            const struct slot_copy *copy);
/* For a thread that ended with these holds. */
void thread_state_from_record(struct process_loader *loader, struct thread *thread,
                              const struct record_hold *holds, uint32_t count);

/* A record's list of holds, in the profile's memory. */
struct held *thread_state_held(struct process_loader *loader, const struct record_hold *holds,
                               uint32_t count);
