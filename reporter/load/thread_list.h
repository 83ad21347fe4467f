/* One process's threads: who they were, who created them, and what each is doing. */
#pragma once

#include "load/loader.h"

/* In this order, each for the whole process. */
void thread_list_begin(struct process_loader *loader);
/* Takes a LOG_THREAD or a LOG_THREAD_END. */
void thread_list_note(struct process_loader *loader, const struct record *record);
/* Adds the threads to the profile. */
void thread_list_make(struct process_loader *loader);
/* NULL if there is none. */
struct thread *thread_list_find(struct process_loader *loader, uint64_t id);
void thread_list_add_creation(struct process_loader *loader, const struct record *record);
void thread_list_finish(struct process_loader *loader);
