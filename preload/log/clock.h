/* Sets a run's clock. Work done between the two calls counts toward the time that it takes. */
#pragma once

#include "log/format.h"

void clock_begin(struct log_clock *clock);
void clock_calibrate(struct log_clock *clock);
