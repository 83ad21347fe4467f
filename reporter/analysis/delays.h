/* Lists which hold delayed which wait as blame is replayed, if the profile has `delay_events`. */
#pragma once

#include "analysis/contest.h"

void delays_start_wait(const struct replay *replay, struct open_wait *wait);
void delays_end_wait(const struct replay *replay, struct open_wait *wait);
void delays_end_hold(const struct replay *replay, const struct open_hold *hold);
