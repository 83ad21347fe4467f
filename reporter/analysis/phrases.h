/* Pieces of the sentences and ids of findings about threads. Strings belong to the profile. */
#pragma once

#include "profile/profile.h"

/* "worker (4122)" */
const char *phrase_thread(struct profile *profile, const struct thread *thread);
/* The stack's site, and its caller if that is known: "wait_for (pool.c:9), called from f (a.c:3)".
 */
const char *phrase_site_and_caller(struct profile *profile, const struct stack *stack);
/* "; 3 more threads are stuck behind it", with `cause` for "it"; "" without victims. */
const char *phrase_victims(struct profile *profile, const struct finding *finding,
                           const char *cause);
/* The fix for a cycle in which `stack` asks for `wanted` while it has `held`. */
const char *phrase_order_fix(struct profile *profile, const struct lock *held,
                             const struct lock *wanted, const struct stack *stack);
/* An id for a set of strings, whatever their order and repeats. Sorts `parts`. */
const char *id_of_set(struct profile *profile, enum finding_kind kind, GPtrArray *parts);
/* Adds evidence, unless the finding shows that stack already or has plenty. */
void add_new_evidence(struct finding *finding, const char *label, const struct stack *stack);
