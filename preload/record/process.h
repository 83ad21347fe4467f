/* A process's recording from start to end. It starts at the first hooked call, which in a forked
 * child may never come. Functions without a thread are called outside the recorder. */
#pragma once

#include "record/thread.h"

enum process_readiness { PROCESS_NOT_YET, PROCESS_READY, PROCESS_NEVER };

/* For thread_adopt. */
enum process_readiness process_start(void);
bool process_has_lifelines(void);
void process_add_notes(struct thread *thread);

/* A sentence for the user on what this process cannot show. */
void process_add_blind_spot(struct thread *thread, const char *sentence);

/* False in a vfork child, which runs in its parent's memory. */
bool process_is_own(void);
void process_set_state(enum log_process_state state);

bool process_runs_as(uint32_t user);

/* The host is about to do what may put the log's path out of reach. */
void process_confine(void);

/* The host is about to filter its system calls. Returns whether that is news. */
bool process_seal(void);
void process_unseal(void);

/* The host is about to forbid reading the clock. */
void process_stop(void);
