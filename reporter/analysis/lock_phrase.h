/* A lock as the subject of a sentence. */
#pragma once

#include "profile/profile.h"

/* Its bare name could be taken for the function that it is named after. */
static inline const char *lock_phrase(struct profile *profile, const struct lock *lock)
{
    if (lock->origin->depth == 0 || lock->global || lock->kind > LOCK_SPIN)
        return lock->name;
    return profile_printf(profile, "%s from %s", lock->instances > 1 ? "A lock" : "The lock",
                          lock->name);
}
