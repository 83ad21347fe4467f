/* --lock for a profile that was read from saved JSON, and so has rows but no events. */
#pragma once

#include "profile/profile.h"

/* Keeps the locks whose names match the regular expression, with their pins and findings. */
bool selection_by_lock(struct profile *profile, const char *pattern, GError **error);
