/* Kills every process of a run, even those that left its process group or lost their parent. */
#pragma once

#include <glib.h>

/* Call it before the program starts. Returns the children that the launcher has inherited, such as
 * the `tee` of a shell's `2> >(tee log)`. They are no part of the run. */
GHashTable *descendants_adopt(void);
void descendants_kill(GHashTable *inherited);
