/* All that a Criterion test needs. Each test is a process of its own: when it ends, its commands
 * are killed and its scratch folder is removed (KEEP_SCRATCH=1 keeps it). What these functions
 * return lasts until then, so tests free nothing. A function that cannot do its job fails the test.
 */
#pragma once

#include <criterion/criterion.h>

#include "support/command.h"
#include "support/files.h"
#include "support/report.h"
#include "support/server.h"
#include "support/text.h"
