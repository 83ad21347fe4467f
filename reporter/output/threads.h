/* The thread dump. docs/hangs.md describes it. */
#pragma once

#include <stdio.h>

#include "output/terminal.h"
#include "profile/profile.h"

/* The threads (struct thread) of a process that a dump shows: all that live, or, once it has
 * exited, those that were blocked; and any that holds a lock. It minds the filters. */
GPtrArray *threads_to_dump(const struct profile *profile, const struct process *process);

/* `show_idle` gives idle threads their stacks too. */
void threads_print_text(const struct terminal *terminal, const struct profile *profile,
                        bool show_idle);
void threads_write_json(FILE *file, const struct profile *profile);
