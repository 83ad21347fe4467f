/* One process's threads: who they were, who created them, and what each is doing. */
#pragma once

#include "load/loader.h"

/* In this order, each for the whole process. */
void thread_list_begin(struct process_loader *loader);
/* Takes a LOG_THREAD, LOG_THREAD_END or LOG_JAVA_THREAD. */
void thread_list_note(struct process_loader *loader, const struct record *record);
/* Adds the threads to the profile. */
void thread_list_make(struct process_loader *loader);
/* NULL if there is none. */
struct thread *thread_list_find(struct process_loader *loader, uint64_t id);
void thread_list_add_creation(struct process_loader *loader, const struct record *record);
void thread_list_finish(struct process_loader *loader);

/* Like thread_list_find, but adds a virtual thread, which is known to have lived for that time. */
struct thread *thread_list_find_java(struct process_loader *loader, uint64_t id, uint64_t start_ns,
                                     uint64_t duration_ns);
