/* --lock for the rows of a finished profile, such as one read from saved JSON. */
#pragma once

#include "profile/profile.h"

/* Keeps the locks whose names match the regular expression, with their pins and findings. */
bool selection_by_lock(struct profile *profile, const char *pattern, GError **error);
