/* Tells the sleeps by which threads divide their work from those in which they lose time. */
#pragma once

#include "profile/profile.h"

typedef struct teamwork Teamwork;
/* `busy_ns` is from busy_time_by_thread. */
struct teamwork *teamwork_new(struct profile *profile, const uint64_t *busy_ns);
void teamwork_free(struct teamwork *teamwork);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Teamwork, teamwork_free)

/* Whether the block awaits a worker's result, or the others at a barrier, and those are at work. */
bool teamwork_explains(const struct teamwork *teamwork, const struct block_event *block);
